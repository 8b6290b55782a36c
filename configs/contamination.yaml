contamination:
  # The model under test: a hub name, a folder, or a model on the server. null: server.model.
  model: null
  # A model that never saw the benchmark, as a control.
  reference_model: null
  # The text that is scored. {options} is one option_template for each option.
  template: "{question}:\n{options}"
  option_template: "{letter}:{option}\n"
  # Every order up to this many, which is five options; a seeded sample of this many above it.
  max_orders: 120
  # A pilot on this many random questions. 0: all of them.
  sample: 0
  seed: 0
  # What the cleaned copy leaves out: flag_a, flag_b_020, flag_b_017 or flag_b_015.
  clean_by: flag_a
  # Tokens in one forward pass. 0: 256 on a CPU and 2048 on a GPU.
  batch_tokens: 0
  # Run Python code that comes with a model.
  trust_remote_code: false
