"""The Contamination tab, and the panel that Analyze shows under an audited question."""
