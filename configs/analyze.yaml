# A file whose fields are merged under each sample of the same question.
input_file: null

inspector_params:
  # NAME: globs, separated by spaces. The first is the base generation.
  model_prediction: {}
  # The folder that the Save dialog offers.
  save_generations_path: results/saved_generations
  # Take the verdict from "Judgement: Yes" in the `judgement` field.
  use_judgement: false
  # What marks code and its output, beside Markdown fences and Llama's tags.
  code_separators: [<llm-code>, </llm-code>]
  code_output_separators: [<llm-code-output>, </llm-code-output>]

# The field that plays each role. null: detected from field names. Dots reach nested fields.
roles:
  question: null
  answer: null
  evidence: null
  expected: null
  predicted: null
  verdict: null
  id: null
  # The list that holds a parent's answers.
  children: null

snippets:
  # Seconds that a snippet may spend on one batch of samples.
  time_limit: 30.0
  # Memory of one worker process.
  memory_limit_mb: 4096
  # 0: one a core, 8 at the most.
  workers: 0
