format: 1
title: A made-up paper
n: 189
events: 59
models:
  - link: logit
    where: Table 2
    parameters: 6
    deviance: "214.58"
    df_residual: 183
    aic: "226.58"
    auc: {value: "0.68", low: "0.61", high: "0.76"}
    terms:
      town: {estimate: "1.05", std_error: "0.38", p_value: "0.006", odds_ratio: "2.78"}
      age: {estimate: "-0.022", sign: negative, significant: false}
    slopes:
      ten years of age: {sum_of: [age], per: 10, odds_ratio: "0.80"}
percentages:
  East: {count: 74, total: 189, percent: "39.2"}
two_by_two:
  East: {exposed_events: 30, exposed_nonevents: 44, unexposed_events: 29, unexposed_nonevents: 86, odds_ratio: "2.02"}
notes:
  town: {text: The paper does not say how the town was recorded.}
