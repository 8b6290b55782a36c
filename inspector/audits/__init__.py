"""Audits add fields to samples: overlap, contamination and retrieval."""
