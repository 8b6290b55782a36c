# No special tokens: the text itself is continued. For base models.
system_end: "\n\n"
