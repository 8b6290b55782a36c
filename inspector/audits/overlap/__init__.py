"""The evidence-to-answer audit: how much each answer copies the evidence it was given."""
