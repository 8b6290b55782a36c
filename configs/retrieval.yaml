retrieval:
  # The cut-offs at which every metric is given.
  k: [1, 3, 5, 10, 30, 50]
  # A sentence-transformers model, by hub name or folder, for dense and hybrid.
  model: sentence-transformers/all-MiniLM-L6-v2
  dense:
    # How many of the assistant's passages are embedded for a question, best by BM25 first.
    # 0: all. The user's passages are always all embedded.
    reply_passages: 0
  hybrid:
    reply_passages: 16
  # Seconds that --command may take on one question.
  command_timeout: 600.0
