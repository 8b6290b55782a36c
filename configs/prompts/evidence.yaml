system: Answer from the evidence alone, in your own words. If it does not hold the answer, say so.

user: |-
  {examples}Evidence:
  {evidence}

  Question: {question}

few_shot_examples:
  template: "Evidence:\n{evidence}\n\nQuestion: {question}\nAnswer: {solution}\n\n"
