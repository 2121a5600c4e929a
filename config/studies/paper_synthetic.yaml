format: 1
title: Multiple births in Igbo-Ora and Ogbomoso, on synthetic records
synthetic: true
source: >-
  The study's own records are not public. These were generated, and then adjusted until they gave
  those of its published figures that agree with one another.
records:
  files: [../../data/synthetic_births.csv]
  row: delivery
outcome:
  column: type
  label: multiple birth
  event: [multiple]
  nonevent: [single]
variables:
  age: {range: [10, 60], unit: year}
  religion: {levels: [Islam, Christianity]}
  parity: {range: [0, 20], unit: child}
  tribe: {levels: [Ogbomoso, Igbo-Ora]}
model: age * religion + parity + tribe
links: [logit, probit]
numbering: paper
claims: ../claims/paper.yaml
