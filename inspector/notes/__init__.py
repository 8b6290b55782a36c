"""Labels, comments, edits, stored views and history, kept in SQLite."""
