"""Compiling users' Python, and the worker processes that run it."""
