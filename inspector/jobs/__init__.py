"""Shards, resume, the local and Ray runners, and receipts."""
