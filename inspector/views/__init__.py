"""The view value, its evaluation, statistics, comparison and saving."""
