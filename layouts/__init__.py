"""Pure functions from data to components, and the element ids."""
