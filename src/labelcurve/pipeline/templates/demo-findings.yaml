findings:
  nodule: a lung nodule or mass, not counting calcified granulomas
  side:
    description: the side of the largest nodule
    choices: [left, right, both]
    when: nodule
  size:
    description: the greatest dimension of the largest nodule
    type: number
    unit: mm
    when: nodule
