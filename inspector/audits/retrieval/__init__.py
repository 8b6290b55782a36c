"""Score ranked results, produce them, and compare them."""
