"""The ids of the shell's elements, which every page may use."""

# Stores.
ROUTE = "route"  # {"page": name, "query": {...}}, set by the browser on each navigation.
VIEW = "view-id"  # The id of the stored view that is on screen.
COMMAND = "command"  # What a callback asks the browser to do. See `Context`.

NAVIGATION = "navigation"
PAGE = "page"
