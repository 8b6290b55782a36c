user: |-
  {examples}{question}

  {options}

  Choose one option. End with "The answer is" and its letter.

few_shot_examples:
  template: "{question}\n\n{options}\n\nThe answer is {solution}.\n\n"
