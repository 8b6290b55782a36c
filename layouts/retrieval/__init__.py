"""The Retrieval tab, and the ranked list under a sample in Analyze."""
