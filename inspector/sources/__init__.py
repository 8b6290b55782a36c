"""Formats, field roles, the row index, the column cache, and lining questions up."""
