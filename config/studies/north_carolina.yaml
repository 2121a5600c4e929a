format: 1
title: Multiple births in North Carolina, 2001
source: >-
  A sample of 1,450 birth records, selected by John Holcomb of Cleveland State University from the North Carolina
  State Center for Health and Environmental Statistics, and published as NCbirths in the R package Stat2Data.
records:
  files: [../../data/north_carolina.csv]
  row: baby
  plurality: Plural
sample_of_babies: 0.012  # of the state's 118,000 or so births, so a twin delivery had two chances of being drawn
outcome:
  column: Plural
  label: multiple birth
  event: [2, 3]
  nonevent: [1]
variables:
  age: {column: MomAge, range: [10, 60], unit: year}
  married:
    column: Marital
    levels: {"no": [2], "yes": [1]}
  race:
    column: MomRace
    levels: {white: [], black: [], Hispanic or other: [hispanic, other]}
model: age * married + race
links: [logit, probit]
babies:
  outcomes:
    low_birth_weight: {column: BirthWeightGm, below: 2500}
    preterm: {column: Weeks, below: 37, label: preterm birth}
  adjust: age + married + race
