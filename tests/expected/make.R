#!/usr/bin/env Rscript
# Rewrites from_r.csv, R's answer for each method. Run it from the project's root, with ../shared beside it.
# Debian: r-base-core r-cran-{brglm2,car,clubsandwich,emmeans,foreign,lme4,metafor,mice,proc,sandwich,survey,survival}
suppressMessages({library(survey); library(survival); library(splines)})
options(survey.lonely.psu = "adjust", warn = -1)
exactly <- glm.control(epsilon = 1e-15, maxit = 200)
z <- qnorm(0.975)
answers <- list()

# `row` picks one row of our table, as column=value pairs joined by "|".
expect <- function(case, table, row, ...) {
  values <- list(...)
  for (column in names(values)) {
    answers[[length(answers) + 1]] <<- data.frame(case, table, row, column, value = unname(c(values[[column]])))
  }
}
read <- function(name) read.csv(file.path("..", "shared", "data", paste0(name, ".csv")))
level <- function(x, names) factor(paste0("=", x), paste0("=", names))
terms_of <- function(fit, link = "logit") paste0("link=", link, "|term=", sub("(Intercept)", "intercept", names(coef(fit)), fixed = TRUE))
errors <- function(covariance) sqrt(diag(covariance))

# glm stops when the deviance settles, which for a probit is before the estimates do. Restarts finish the job.
settled <- function(fit) {
  for (pass in 1:6) fit <- eval(bquote(update(.(fit), start = .(unname(coef(fit))))), environment(formula(fit)))
  fit
}
binary <- function(formula, data, link = "logit") {
  settled(do.call(glm, list(formula, binomial(link), data, control = exactly)))
}
by_delta <- function(f, fit, covariance = vcov(fit)) {
  b <- coef(fit)
  slope <- sapply(seq_along(b), function(j) {
    h <- replace(0 * b, j, 1e-4 * errors(covariance)[j])
    (f(b + h) - f(b - h)) / (2 * h[j])
  })
  c(f(b), sqrt(slope %*% covariance %*% slope))
}
rows_at <- function(fit, data, ...) {
  for (name in ...names()) data[[name]][] <- list(...)[[name]]
  model.matrix(delete.response(terms(fit)), data)
}

# ---- Independent records: the DHS model birth histories, a row a delivery
births <- read("dhs")
births <- births[!duplicated(births[c("caseid", "b3")]), ]
births <- transform(births,
  y = as.integer(b0 != "single birth"), parity = previous, residence = level(v025, c("urban", "rural")),
  religion = level(c("first", "second", "other")[match(v130, c("religion 1", "religion 2"), 3)], c("first", "second", "other"))
)
dhs <- births
model <- y ~ age * religion + parity + residence
fits <- sapply(c("logit", "probit"), function(link) binary(model, dhs, link), simplify = FALSE)
typical <- data.frame(age = median(dhs$age), parity = median(dhs$parity), religion = dhs$religion[1], residence = dhs$residence[1])
for (name in c("religion", "residence")) typical[[name]][] <- names(which.max(table(dhs[[name]])))

for (link in names(fits)) {
  fit <- fits[[link]]
  at <- paste0("link=", link)
  tests <- car::Anova(fit)
  expect("dhs", "term_tests", paste0(at, "|term=", rownames(tests)), statistic = tests[[1]], df = tests$Df, p_value = tests[[3]])
  expect("dhs", "models", at, pearson_dispersion = sum(residuals(fit, "pearson")^2) / df.residual(fit))
  slopes <- summary(emmeans::emtrends(fit, ~religion, var = "age"))
  expect("dhs", "slopes", paste0(at, "|within=religion", slopes$religion),
    estimate = slopes$age.trend, std_error = slopes$SE, conf_low = slopes$asymp.LCL)
  shown <- predict(fit, rbind(transform(typical, residence = "=urban"), transform(typical, residence = "=rural")), se.fit = TRUE)
  expect("dhs", "predictions", paste0(at, "|level=", c("urban", "rural")),
    probability = family(fit)$linkinv(shown$fit), conf_high = family(fit)$linkinv(shown$fit + z * shown$se.fit))

  x <- model.matrix(fit)
  limit <- function(j, side) {
    drop <- function(b) glm.fit(x[, -j], fit$y, offset = b * x[, j], family = family(fit), control = exactly)$deviance - deviance(fit) - z^2
    uniroot(drop, sort(coef(fit)[j] + side * c(1, 3.5) * errors(vcov(fit))[j]), tol = 1e-11)$root
  }
  expect("dhs", "coefficients", terms_of(fit, link), profile_low = sapply(1:8, limit, -1), profile_high = sapply(1:8, limit, 1))

  p <- round(fitted(fit), 12)
  decile <- cut(p, unique(quantile(p, 0:10 / 10)), include.lowest = TRUE)
  observed <- rowsum(cbind(fit$y, 1 - fit$y), decile)
  expected <- rowsum(cbind(fitted(fit), 1 - fitted(fit)), decile)
  expect("dhs", "fit_checks", paste0(at, "|check=Hosmer-Lemeshow"), statistic = sum((observed - expected)^2 / expected), df = nlevels(decile) - 2)
  squared <- binary(y ~ eta + I(eta^2), data.frame(y = fit$y, eta = predict(fit)), link)
  expect("dhs", "fit_checks", paste0(at, "|check=link test"), statistic = deviance(fit) - deviance(squared))
  best <- pROC::coords(pROC::roc(fit$y, p, direction = "<", quiet = TRUE), "best", ret = c("threshold", "tp", "fp", "sensitivity", "specificity"))
  expect("dhs", "classification", paste0(at, "|rule=Youden"),
    threshold = best$threshold, true_positive = best$tp, false_positive = best$fp, sensitivity = best$sensitivity, specificity = best$specificity)
  expect("dhs", "classification", paste0(at, "|rule=stated"), true_positive = sum(p > 0.02 & fit$y), true_negative = sum(p <= 0.02 & !fit$y))
}
fit <- fits$logit
curves <- lapply(fits, function(fit) pROC::roc(fit$y, round(fitted(fit), 12), direction = "<", quiet = TRUE))
paired <- pROC::roc.test(curves$logit, curves$probit, method = "delong")
expect("dhs", "auc_tests", "link=logit", statistic = paired$statistic, p_value = paired$p.value)
inflation <- suppressMessages(car::vif(fit))
expect("dhs", "collinearity", paste0("term=", rownames(inflation)), gvif = inflation[, 1], error_inflation = inflation[, 3])
knots <- unname(quantile(dhs$age, c(0.05, 0.35, 0.65, 0.95)))
spline <- function(age) ns(age, knots = knots[2:3], Boundary.knots = knots[c(1, 4)])
curved <- binary(y ~ spline(age) + religion + I(age * (religion == "=second")) + I(age * (religion == "=other")) + parity + residence, dhs)
expect("dhs", "spline_checks", "variable=age", statistic = deviance(fit) - deviance(curved), df = curved$rank - fit$rank)
crude <- binary(y ~ religion, dhs)
expect("dhs", "odds_ratios", paste0("term=", names(coef(crude))[-1]),
  crude_odds_ratio = exp(coef(crude))[-1], crude_odds_ratio_low = exp(confint.default(crude))[-1, 1])
at_median <- summary(emmeans::contrast(emmeans::emmeans(fit, ~religion, at = list(age = median(dhs$age))), "trt.vs.ctrl"))
expect("dhs", "odds_ratios", paste0("term=religion=", c("second", "other")), estimate = at_median$estimate, std_error = at_median$SE)
for (name in levels(dhs$religion)) {
  own <- dhs$y[dhs$religion == name]
  wilson <- prop.test(sum(own), length(own), correct = FALSE)
  expect("dhs", "rates", paste0("level", name), rate = mean(own), conf_low = wilson$conf.int[1], conf_high = wilson$conf.int[2])
}
expect("dhs", "association_tests", "variable=religion", p_value = chisq.test(dhs$religion, dhs$y)$p.value)
expect("dhs", "characteristics", "variable=age|outcome=event", sd = sd(dhs$age[dhs$y == 1]), q3 = quantile(dhs$age[dhs$y == 1], 0.75))

ages <- quantile(dhs$age, c(0.25, 0.75))
odds <- function(b, age, religion) exp(sum(rows_at(fit, typical, age = age, religion = religion) * b))
risk <- function(b, age, religion) mean(plogis(rows_at(fit, dhs, age = age, religion = religion) %*% b))
crossed <- function(f, b) f(b, ages[2], "=second") - f(b, ages[1], "=second") - f(b, ages[2], "=first") + f(b, ages[1], "=first")
reri <- by_delta(function(b) crossed(odds, b) / odds(b, ages[1], "=first"), fit)
twice <- by_delta(function(b) crossed(risk, b), fit)
expect("dhs", "effect_modification", "stratum=second",
  reri = reri[1], reri_high = reri[1] + z * reri[2], difference_of_differences = twice[1], difference_of_differences_low = twice[1] - z * twice[2],
  ratio_of_odds_ratios = exp(diff(ages) * coef(fit)["age:religion=second"]))

bent <- binary(y ~ spline(age) * religion + parity + residence, dhs)
slope <- (rows_at(bent, dhs, age = dhs$age + 1e-4) - rows_at(bent, dhs, age = dhs$age - 1e-4)) / 2e-4
mean_slope <- by_delta(function(b) mean(dlogis(model.matrix(bent) %*% b) * slope %*% b), bent)
expect("splines", "models", "link=logit", deviance = deviance(bent), aic = AIC(bent))
expect("splines", "coefficients", "term=parity", estimate = coef(bent)["parity"], std_error = errors(vcov(bent))["parity"])
expect("splines", "marginal_effects", "term=age", estimate = mean_slope[1], std_error = mean_slope[2])

line <- lm(model, dhs)
expect("identity", "coefficients", terms_of(line, "identity"), estimate = coef(line), std_error = errors(sandwich::vcovHC(line, "HC1")))
expect("identity", "models", "link=identity", deviance = deviance(line), aic = AIC(line), bic = BIC(line))
expect("identity", "selection", "model=age + parity", aic = AIC(lm(y ~ age + parity, dhs)))

dhs$shift <- qlogis(mean(dhs$y)) - qlogis(0.004)
sampled <- binary(update(model, ~ . + offset(shift)), dhs)
population <- ifelse(dhs$y == 1, 0.004 / mean(dhs$y), 0.996 / mean(1 - dhs$y))
# Prentice and Pyke's variance, as the numbers of cases and controls are fixed.
fixed <- vcov(sampled)
fixed[1, 1] <- fixed[1, 1] - 1 / sum(dhs$y) - 1 / sum(1 - dhs$y)
rural <- by_delta(function(b) {
  weighted.mean(plogis(rows_at(fit, dhs, residence = "=rural") %*% b) - plogis(rows_at(fit, dhs, residence = "=urban") %*% b), population)
}, sampled, fixed)
expect("case_control", "coefficients", terms_of(sampled), estimate = coef(sampled), std_error = errors(fixed))
expect("case_control", "predictions", "level=rural", probability = predict(sampled, transform(typical, residence = "=rural", shift = 0), "response"))
expect("case_control", "marginal_effects", "term=residence=rural", estimate = rural[1], std_error = rural[2])

# ---- Designs
weighted_fit <- function(formula, design, link) {
  scaled <- weights(design) / mean(weights(design))
  start <- unname(coef(settled(do.call(glm, list(formula, quasibinomial(link), design$variables, scaled, control = exactly)))))
  fit <- do.call(svyglm, list(formula, design, family = quasibinomial(link), control = exactly, start = start))
  fit$call$start <- NULL # AIC() refits a smaller model from this call
  fit
}
expect_design <- function(case, fit, link) {
  expect(case, "coefficients", terms_of(fit, link),
    estimate = coef(fit), std_error = errors(vcov(fit)), p_value = coef(summary(fit))[, 4],
    conf_low = coef(fit) - qt(0.975, df.residual(fit)) * errors(vcov(fit)))
}
design <- svydesign(~v021, strata = ~v022, weights = ~v005, data = births, nest = TRUE)
for (link in c("logit", "probit")) {
  fit <- weighted_fit(model, design, link)
  expect_design("survey", fit, link)
  test <- regTermTest(fit, ~ age:religion)
  expect("survey", "term_tests", paste0("link=", link, "|term=age:religion"), statistic = test$Ftest, df_denominator = test$ddf, p_value = test$p)
  expect("survey", "models", paste0("link=", link), aic = AIC(fit)["AIC"])
  expect("survey", "selection", paste0("link=", link, "|model=age + parity"), aic = AIC(weighted_fit(y ~ age + parity, design, link))["AIC"])
  per_child <- by_delta(function(b) weighted.mean(family(fit)$mu.eta(model.matrix(fit) %*% b), weights(design)) * b["parity"], fit)
  expect("survey", "marginal_effects", paste0("link=", link, "|term=parity"), estimate = per_child[1], std_error = per_child[2])
}
one_way <- svyby(~y, ~religion, design, svymean)
expect("survey", "rates", paste0("level", one_way$religion), rate = one_way$y, std_error = one_way$se)
share <- svyciprop(~y, design, method = "xlogit")
expect("survey", "rates", "variable=(all)", conf_low = confint(share)[1], conf_high = confint(share)[2])
two_way <- svyby(~y, ~ religion + residence, design, svymean)
expect("survey", "two_way_rates", paste0("level", two_way$religion, "|group", two_way$residence), rate = two_way$y, std_error = two_way$se)
for (name in c("religion", "residence")) {
  test <- svychisq(reformulate(c(name, "y")), design)
  expect("survey", "association_tests", paste0("variable=", name), statistic = test$statistic, df = test$parameter[1], p_value = test$p.value)
}
# A domain that leaves many PSUs empty.
expect_design("domain", weighted_fit(y ~ age + parity, subset(design, v130 == "religion 1"), "logit"), "logit")
no_psu <- svydesign(~1, strata = ~v022, weights = ~v005, data = births)
expect_design("no_psu", weighted_fit(model, no_psu, "logit"), "logit")

carolina <- with(read.csv("data/north_carolina.csv"), data.frame(
  y = as.integer(Plural > 1), w = 1 / Plural, age = MomAge, married = level(c("yes", "no")[Marital], c("no", "yes")),
  race = level(ifelse(MomRace %in% c("white", "black"), MomRace, "Hispanic or other"), c("white", "black", "Hispanic or other"))
))
for (link in c("logit", "probit")) {
  expect_design("north_carolina", weighted_fit(y ~ age * married + race, svydesign(~1, weights = ~w, data = carolina), link), link)
}

# Few clusters: the first births of each of the nine parishes. CR2 is that of the fit's last least-squares step.
parishes <- transform(na.omit(read("parish")[c("twin", "maternal_age", "birth_year", "pop")]), y = as.integer(twin), age_months = maternal_age, year = birth_year)
parishes <- parishes[ave(parishes$y, parishes$pop, FUN = seq_along) <= 700 + 100 * match(parishes$pop, sort(unique(parishes$pop))), ]
fit <- binary(y ~ age_months + year, parishes)
step <- lm(I(sqrt(fit$weights) * (fit$linear.predictors + fit$residuals)) ~ 0 + I(sqrt(fit$weights) * model.matrix(fit)))
few <- clubSandwich::coef_test(step, "CR2", cluster = parishes$pop)
expect("few_clusters", "coefficients", terms_of(fit), std_error_corrected = few$SE, df = few$df_Satt, p_value = few$p_Satt,
  std_error = errors(sandwich::vcovCL(fit, parishes$pop, type = "HC0")))
few <- clubSandwich::coef_test(lm(y ~ 1, parishes), "CR2", cluster = parishes$pop)
expect("few_clusters", "rates", "variable=(all)", std_error = few$SE,
  conf_low = plogis(qlogis(few$beta) - qt(0.975, few$df_Satt) * few$SE / few$beta / (1 - few$beta)))
effects <- sum(diag(solve(vcov(fit), sandwich::vcovCL(fit, parishes$pop, type = "HC0"))))
expect("few_clusters", "selection", "model=age_months + year", aic = deviance(fit) + 2 * effects)

# ---- Small samples
tumours <- read("endometrial")
x <- model.matrix(~ NV + PI + EH, tumours)
for (link in c("logit", "probit", "cloglog")) {
  family <- binomial(link)
  firth <- glm(HG ~ NV + PI + EH, family, tumours, method = brglm2::brglmFit, type = "MPL_Jeffreys", epsilon = 1e-13, maxit = 2000)
  expect("firth", "coefficients", terms_of(firth, link), estimate = coef(firth), std_error = errors(vcov(firth)))
  refitted <- binary(HG ~ offset(eta), data.frame(HG = tumours$HG, eta = predict(firth)), link)
  expect("firth", "marginal_effects", paste0("link=", link, "|term=EH"), estimate = mean(family$mu.eta(predict(refitted))) * coef(firth)["EH"])
  if (link != "logit") next
  penalised <- function(b) {
    eta <- drop(x %*% b)
    sum(plogis(ifelse(tumours$HG == 1, eta, -eta), log.p = TRUE)) + determinant(crossprod(x * sqrt(dlogis(eta))))$modulus[1] / 2
  }
  drop_at <- function(value, j) {
    rest <- optim(coef(firth)[-j], function(b) -penalised(append(b, value, j - 1)), method = "BFGS",
      control = list(reltol = 1e-15, maxit = 2000, parscale = errors(vcov(firth))[-j], ndeps = rep(1e-5, 3)))
    2 * (penalised(coef(firth)) + rest$value)
  }
  limit <- function(j, side) uniroot(function(v) drop_at(v, j) - z^2, sort(coef(firth)[j] + side * c(0.5, 4) * errors(vcov(firth))[j]), tol = 1e-10)$root
  expect("firth", "coefficients", terms_of(firth), conf_low = sapply(1:4, limit, -1), conf_high = sapply(1:4, limit, 1),
    p_value = pchisq(sapply(1:4, drop_at, value = 0), 1, lower.tail = FALSE))
}
expect("firth", "selection", "link=logit|model=NV + EH", aic = AIC(glm(HG ~ NV + EH, binomial, tumours, control = exactly)))

# fisher.test finds its limits only to four digits, so they are solved again here from the hypergeometric.
counts <- table(tumours$NV, tumours$HG)
support <- 0:sum(counts[2, ])
tail_at <- function(b) prop.table(dhyper(support, sum(counts[, 2]), sum(counts[, 1]), sum(counts[2, ])) * exp(b * support))[counts[2, 2] + 1]
solved <- function(target) uniroot(function(b) tail_at(b) - target, c(-10, 10), tol = 1e-13)$root
stopifnot(abs(exp(solved(0.025)) / fisher.test(counts)$conf.int[1] - 1) < 1e-3)
expect("exact_edge", "coefficients", "term=NV", estimate = solved(0.5), conf_low = solved(0.025), conf_high = Inf, p_value = fisher.test(counts)$p.value)

women <- read("infert")
ever <- transform(women, spontaneous = as.integer(spontaneous > 0), induced = as.integer(induced > 0))
given <- clogit(case ~ spontaneous + strata(induced), ever, eps = 1e-11)
expect("exact", "coefficients", "term=spontaneous=1+", estimate = coef(given), std_error = errors(vcov(given)),
  p_value = mantelhaen.test(table(ever$spontaneous, ever$case, ever$induced), exact = TRUE)$p.value)

for (case in c("matched", "large_sets")) {
  women$set <- if (case == "matched") women$stratum else women$stratum %% 4
  sets <- clogit(case ~ spontaneous + induced + strata(set), women, eps = 1e-11)
  expect(case, "coefficients", terms_of(sets), estimate = coef(sets), std_error = errors(vcov(sets)))
  expect(case, "models", "link=logit", deviance = -2 * sets$loglik[2], null_deviance = -2 * sets$loglik[1], aic = AIC(sets), bic = BIC(sets))
  expect(case, "selection", "model=induced", aic = AIC(clogit(case ~ induced + strata(set), women, eps = 1e-11)))
}

groups <- aggregate(cbind(events = case, n = 1) ~ spontaneous + induced, women, sum)
stopifnot(groups$events > 0, groups$events < groups$n)
normit <- with(groups, lm(qnorm(events / n) ~ spontaneous + induced, weights = n * dnorm(qnorm(events / n))^2 / (events / n * (1 - events / n))))
expect("normit", "coefficients", terms_of(normit, "probit"), estimate = coef(normit), std_error = errors(summary(normit)$cov.unscaled))

# ---- Resampling and imputation, which agree only to their Monte Carlo error
set.seed(1)
area <- function(y, score) (mean(rank(round(score, 10))[y == 1]) - (sum(y) + 1) / 2) / sum(1 - y)
candidates <- c("1", "spontaneous", "induced", "spontaneous + induced")
draws <- replicate(4000, {
  again <- women[sample(nrow(women), replace = TRUE), ]
  each <- lapply(candidates, function(terms) glm(reformulate(terms, "case"), binomial, again))
  c(area(again$case, predict(each[[4]])) - area(women$case, predict(each[[4]], women)), which.min(sapply(each, AIC)))
})
expect("bootstrap", "bootstrap_auc", "link=logit", optimism = mean(draws[1, ]))
expect("bootstrap", "bootstrap_selection", "model=spontaneous", share = mean(draws[2, ] == 2))

# Values go missing by a fixed rule that depends on the outcome, so complete cases are biased.
gaps <- women
gaps$spontaneous[seq_len(nrow(gaps)) %% ifelse(gaps$case == 1, 3, 8) == 0] <- NA
gaps$induced <- level(ifelse(gaps$induced > 0, "yes", "no"), c("no", "yes"))
gaps$induced[seq_len(nrow(gaps)) %% 7 == 0] <- NA
filled <- mice::mice(gaps[c("case", "spontaneous", "induced")], m = 400, maxit = 10, printFlag = FALSE,
  method = c("norm", "logreg"), # mice's pmm gives all tied records the same five donors, which inflates its errors
  formulas = list(spontaneous = spontaneous ~ case * induced, induced = induced ~ case * spontaneous))
pooled <- summary(mice::pool(with(filled, glm(case ~ spontaneous * induced, binomial))))
expect("imputation", "imputed_coefficients", paste0("term=", sub("(Intercept)", "intercept", pooled$term, fixed = TRUE)),
  estimate = pooled$estimate, std_error = pooled$std.error)
rubin <- mice::pool.scalar(c(0.3, 0.5, 0.45, 0.2), c(0.04, 0.05, 0.045, 0.03), n = 60, k = 1)
expect("rubin", "pooled", "term=x", estimate = rubin$qbar, std_error = sqrt(rubin$t), df = rubin$df, missing_information = rubin$fmi)

# ---- Pooling the parish populations as if each were a site
parish <- na.omit(read("parish"))
sites <- lapply(split(parish, parish$pop), function(site) binary(twin ~ maternal_age + birth_year, site))
for (j in 2:3) {
  for (method in c("FE", "DL")) {
    meta <- metafor::rma(sapply(sites, coef)[j, ], sei = sapply(sites, function(fit) errors(vcov(fit)))[j, ], method = method,
      test = if (method == "DL") "adhoc" else "z")
    row <- paste0("term=", c("", "age", "year")[j], "|pooling=Pooled, ", c(FE = "fixed effect", DL = "random effects")[method])
    expect("sites", "pooled", row, estimate = meta$beta, std_error = meta$se, conf_low = meta$ci.lb, p_value = meta$pval,
      q = meta$QE, q_p_value = meta$QEp)
  }
  expect("sites", "pooled", row, tau_squared = meta$tau2, i_squared = meta$I2 / 100)
}

# ---- Risk ratios from the log link
fit <- settled(glm(y ~ age + parity + residence, poisson, dhs, control = exactly))
expect("log", "coefficients", terms_of(fit, "log"), estimate = coef(fit),
  std_error = errors(sandwich::vcovCL(fit, seq_len(nrow(dhs)), type = "HC0")))
expect("log", "models", "link=log", deviance = deviance(fit), aic = AIC(fit))

# ---- A random intercept under another link, and each group's mode
parish$age <- (parish$maternal_age - 360) / 120
cells <- aggregate(cbind(y = twin, others = !twin) ~ age + pop, parish, sum)
for (link in c("logit", "probit")) {
  fit <- lme4::glmer(cbind(y, others) ~ age + (1 | pop), cells, binomial(link), nAGQ = 25, control = lme4::glmerControl("bobyqa"))
  expect("mixed", "coefficients", paste0("link=", link, "|term=", c("intercept", "age")),
    estimate = lme4::fixef(fit), std_error = errors(as.matrix(vcov(fit))))
  expect("mixed", "random_intercept", paste0("link=", link), variance = lme4::VarCorr(fit)[[1]][1])
  modes <- lme4::ranef(fit)$pop
  expect("mixed", "group_estimates", paste0("link=", link, "|level=", rownames(modes)), estimate = modes[[1]])
}
years <- table(parish$birth_year, parish$twin)
fit <- settled(glm(twin ~ I(birth_year - 1850), poisson, parish, control = exactly))
expect("mixed", "trend", "variable=year", ratio = exp(coef(fit)[2]),
  p_value = prop.trend.test(years[, 2], rowSums(years), as.numeric(rownames(years)))$p.value)

# ---- The babies' deaths and the trend, under the survey's design
babies <- with(foreign::read.dta("../shared/data/ZZBR62FL.DTA"), data.frame(
  multiple = as.integer(b0 != "single birth"), died = as.integer(b5 == "no"), age = (b3 - v011) / 12, residence = v025,
  parity = ave(bord, caseid, b3, FUN = min) - 1, first = !duplicated(paste(caseid, b3)), year = b2, v005, v021, v022
))
design <- svydesign(~v021, strata = ~v022, weights = ~ I(v005 / 1e6), data = babies, nest = TRUE)
ratio <- function(formula, family, design, term = "multiple") {
  fit <- svyglm(formula, design, family = family, control = exactly)
  fit <- do.call(svyglm, list(formula, design, family = family, control = exactly, start = coef(fit)))
  exp(coef(fit)[[term]] + c(0, -1) * qt(0.975, fit$df.residual) * SE(fit)[[term]])
}
risk <- ratio(died ~ multiple + age + parity + residence, quasipoisson, design)
odds <- ratio(died ~ multiple, quasibinomial, design)
share <- svyciprop(~multiple, subset(design, died == 1), method = "xlogit", df = degf(design))
expect("babies", "baby_outcomes", "plurality=multiple", adjusted_risk_ratio = risk[1], adjusted_low = risk[2],
  odds_ratio = odds[1], odds_ratio_low = odds[2], share_of_cases = coef(share), share_of_cases_low = confint(share)[1])
share <- svyciprop(~multiple, design, method = "xlogit")
expect("babies", "plurality", "variable=(all)", baby_rate = coef(share), baby_rate_high = confint(share)[2])
change <- ratio(multiple ~ I(year - 2000), quasipoisson, subset(design, first), "I(year - 2000)")
expect("babies", "trend", "variable=year", ratio = change[1], ratio_low = change[2])

write.csv(do.call(rbind, answers), "tests/expected/from_r.csv", row.names = FALSE)
