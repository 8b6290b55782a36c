"""The server client, local models, embeddings, prompts and grading."""
