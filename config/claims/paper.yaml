# What the paper prints in its prose. Our copy lacks its title, equations and tables, so nothing here comes from them.
format: 1
title: Logit and probit models of multiple births in Ogbomoso and Igbo-Ora
n: 982
where: Section 2

models:
  - link: logit
    where: Section 6.2, paragraph on deviance
    parameters: 6  # Section 6.1: four predictors and an interaction, with the intercept
    deviance: "911.5"
    df_residual: 963
    deviance_p: "0.8809"
    terms:
      age: {estimate: "-0.0165", odds_ratio: "0.98", sign: negative, significant: false, where: Section 6.1}
      religion: {p_value: "0.0520", sign: negative, where: Section 6.1}
      parity: {sign: negative, significant: false, where: Section 6.1}
      tribe: {estimate: "0.9672", odds_ratio: "2.63", p_value: "0.0001", significant: true, where: Section 6.1}
      age:religion: {p_value: "0.0309", significant: true, where: Section 6.1}
    slopes:
      age among Muslim women:
        sum_of: [age]
        estimate: "-0.0165"
        odds_ratio: "0.9836"
        where: Section 6.1, last two sentences
      age among Christian women:
        sum_of: [age, "age:religion"]
        estimate: "-1.6383"
        odds_ratio: "0.1943"
        where: Section 6.1, last two sentences
    auc: {value: "0.622", low: "0.576", high: "0.663", where: "Section 6.2, paragraph on Figure 5"}
    selection:
      searched: [age, religion, parity, tribe]
      winner: tribe
      where: Section 6.2, paragraph on Table 3

  - link: probit
    where: Section 6.2, paragraph on deviance
    parameters: 6  # Section 6.2 names the same five terms
    deviance: "912.08"
    df_residual: 963
    deviance_p: "0.8782"
    terms:
      age: {estimate: "0.0099", sign: negative, significant: false, where: "Section 6.2, first paragraph"}
      religion: {p_value: "0.051", where: "Section 6.2, first paragraph"}
      parity: {sign: negative, significant: false, where: "Section 6.2, first paragraph"}
      tribe:
        {estimate: "0.5140", p_value: "0.00009", sign: positive, significant: true, where: "Section 6.2, first paragraph"}
      age:religion: {p_value: "0.0358", sign: positive, significant: true, where: "Section 6.2, first paragraph"}
    auc: {value: "0.620", low: "0.576", high: "0.664", where: "Section 6.2, paragraph on Figure 5"}
    selection:
      searched: [age, religion, parity, tribe]
      winner: tribe
      where: Section 6.2, paragraph on Table 3

rates:
  twins in Igbo-Ora: {value: "158", per: 1000, where: "Section 1, second paragraph"}

notes:
  diet:
    text: >-
      The conclusion credits Ilasa and Amala, but diet is not among the recorded variables. Tribe marks which of two
      hospitals a woman attended, so its effect may be that of anything that differs between them.
    where: Sections 2 and 7
  parity:
    text: >-
      Parity is defined as children ever born. If that includes the delivery under study, a multiple birth raises its
      own predictor. The text does not say when the children were counted.
    where: Section 6, first paragraph
