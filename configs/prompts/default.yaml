# The question as it is.
user: "{examples}{question}"

few_shot_examples:
  prefix: "Here are some questions with their answers.\n\n"
  template: "Question: {question}\nAnswer: {solution}\n\n"
  suffix: "Now answer this one.\n\n"
