format: 1
title: A made-up ward
source: Simulated for the tests.
synthetic: true
records:
  files: [{path: ward.csv, columns: {type: Type of birth}}]
  row: delivery
  assumed: false
  filters:
    - {variable: age, range: [18, 42], label: aged 18 to 42}
outcome: {column: type, event: [multiple], nonevent: [single], label: multiple birth}
variables:
  age: {range: [10, 60], unit: year, label: maternal age}
  religion: {levels: {Islam: [muslim], Christianity: [christian]}}
  parity: {parity: before, bands: [1, 3]}
  town: {levels: [West, East]}
model: age * religion + parity + town
links: [logit, probit]
threshold: 0.2
bootstrap: {replicates: 20}
seed: 3
hide_below: 5
claims: paper.yaml
