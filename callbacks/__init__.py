"""The Dash app: one thin module a feature."""
