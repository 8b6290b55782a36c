"""The Overlap tab of the Audits page."""
