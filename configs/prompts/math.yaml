user: |-
  {examples}Solve this problem step by step, and put the final answer in \boxed{}.

  {question}

few_shot_examples:
  prefix: "Here are some solved problems.\n\n"
  template: "Problem: {question}\nSolution: {solution}\n\n"
