"""Generation Inspector: the engine and the Python API."""
