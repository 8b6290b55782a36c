overlap:
  # An answer is flagged when its metric is greater than the threshold.
  thresholds:
    lcs: 40
    ngram: 3
    cos: 0.85
  # false: word metrics only, and no model is loaded.
  cosine: true
  # A sentence-transformers model: a hub name or a folder.
  model: sentence-transformers/all-MiniLM-L6-v2
  # Also match each answer sentence to its nearest evidence sentence, for highlights.
  paraphrases: true
  # Split each item of an evidence list into sentences, as a single string is.
  split_items: false
  # Fields to give rates by. Empty: those of split, topic, model and the like that the data has.
  group_by: []
  # Score only this many answers, drawn uniformly. 0: all.
  sample: 0
  # Decides the pilot sample, the control's pairs and the random review order.
  seed: 0
  # Labels that confirm a flag. Any other label says that the flag was wrong.
  real_labels: [copied, paraphrase]
