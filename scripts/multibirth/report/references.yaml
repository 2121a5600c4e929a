Akaike 1974: Akaike H. A new look at the statistical model identification. IEEE Transactions on Automatic Control.
  1974;19:716-723. doi:10.1109/TAC.1974.1100705
Armitage 1955: Armitage P. Tests for linear trends in proportions and frequencies. Biometrics. 1955;11:375-386. doi:10.2307/3001775
Bell and McCaffrey 2002: Bell RM, McCaffrey DF. Bias reduction in standard errors for linear regression with multi-stage
  samples. Survey Methodology. 2002;28:169-181.
Berkson 1955: Berkson J. Maximum likelihood and minimum χ² estimates of the logistic function. Journal of the American
  Statistical Association. 1955;50:130-162.
Binder 1983: Binder DA. On the variances of asymptotically normal estimators from complex surveys. International Statistical
  Review. 1983;51:279-292. doi:10.2307/1402588
Breslow and Day 1980: 'Breslow NE, Day NE. Statistical methods in cancer research. Volume I: The analysis of case-control
  studies. IARC Scientific Publications No. 32. Lyon: International Agency for Research on Cancer; 1980.'
DeLong and others 1988: 'DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated
  receiver operating characteristic curves: a nonparametric approach. Biometrics. 1988;44:837-845. doi:10.2307/2531595'
Fay and Feuer 1997: 'Fay MP, Feuer EJ. Confidence intervals for directly standardized rates: a method based on the
  gamma distribution. Statistics in Medicine. 1997;16:791-801. doi:10.1002/(SICI)1097-0258(19970415)16:7<791::AID-SIM500>3.0.CO;2-#'
Fellman 2018: 'Fellman J. Aspects of the history of twin research: statistical congresses in the 19th century and
  Hellin''s law. Twin Research and Human Genetics. 2018;21:57-66. doi:10.1017/thg.2017.68'
Firth 1993: Firth D. Bias reduction of maximum likelihood estimates. Biometrika. 1993;80:27-38. doi:10.2307/2336755
Harrell 2015: 'Harrell FE Jr. Regression modeling strategies: with applications to linear models, logistic and ordinal
  regression, and survival analysis. 2nd ed. Cham: Springer; 2015. doi:10.1007/978-3-319-19425-7'
Heinze and Schemper 2002: Heinze G, Schemper M. A solution to the problem of separation in logistic regression. Statistics
  in Medicine. 2002;21:2409-2419. doi:10.1002/sim.1047
Hirji, Mehta and Patel 1987: Hirji KF, Mehta CR, Patel NR. Computing distributions for exact logistic regression.
  Journal of the American Statistical Association. 1987;82:1110-1117.
Hosmer and Lemeshow 1980: Hosmer DW, Lemeshow S. Goodness of fit tests for the multiple logistic regression model.
  Communications in Statistics - Theory and Methods. 1980;9:1043-1069. doi:10.1080/03610928008827941
Kitagawa 1955: Kitagawa EM. Components of a difference between two rates. Journal of the American Statistical Association.
  1955;50:1168-1194. doi:10.1080/01621459.1955.10501299
Knol and VanderWeele 2012: Knol MJ, VanderWeele TJ. Recommendations for presenting analyses of effect modification
  and interaction. International Journal of Epidemiology. 2012;41:514-520. doi:10.1093/ije/dyr218
Korn and Graubard 1998: Korn EL, Graubard BI. Confidence intervals for proportions with small expected number of positive
  counts estimated from survey data. Survey Methodology. 1998;24:193-201.
Kosmidis and Firth 2021: Kosmidis I, Firth D. Jeffreys-prior penalty, finiteness and shrinkage in binomial-response
  generalized linear models. Biometrika. 2021;108:71-82. doi:10.1093/biomet/asaa052
Larsen and Merlo 2005: 'Larsen K, Merlo J. Appropriate assessment of neighborhood effects on individual health: integrating
  random and fixed effects in multilevel logistic regression. American Journal of Epidemiology. 2005;161:81-88. doi:10.1093/aje/kwi017'
Liang and Zeger 1986: Liang KY, Zeger SL. Longitudinal data analysis using generalized linear models. Biometrika.
  1986;73:13-22. doi:10.1093/biomet/73.1.13
Lumley and Scott 2015: Lumley T, Scott A. AIC and BIC for modeling with complex survey data. Journal of Survey Statistics
  and Methodology. 2015;3:1-18. doi:10.1093/jssam/smu021
MacKinnon and White 1985: MacKinnon JG, White H. Some heteroskedasticity-consistent covariance matrix estimators with
  improved finite sample properties. Journal of Econometrics. 1985;29:305-325. doi:10.1016/0304-4076(85)90158-7
Pan 2001: Pan W. Akaike's information criterion in generalized estimating equations. Biometrics. 2001;57:120-125.
  doi:10.1111/j.0006-341X.2001.00120.x
Pinheiro and Bates 1995: Pinheiro JC, Bates DM. Approximations to the log-likelihood function in the nonlinear mixed-effects
  model. Journal of Computational and Graphical Statistics. 1995;4:12-35. doi:10.1080/10618600.1995.10474663
Pregibon 1980: Pregibon D. Goodness of link tests for generalized linear models. Journal of the Royal Statistical
  Society, Series C (Applied Statistics). 1980;29:15-24. doi:10.2307/2346405
Prentice and Pyke 1979: Prentice RL, Pyke R. Logistic disease incidence models and case-control studies. Biometrika.
  1979;66:403-411. doi:10.1093/biomet/66.3.403
Puhr and others 2017: 'Puhr R, Heinze G, Nold M, Lusa L, Geroldinger A. Firth''s logistic regression with rare events:
  accurate effect estimates and predictions? Statistics in Medicine. 2017;36:2302-2317. doi:10.1002/sim.7273'
Rao and Scott 1984: Rao JNK, Scott AJ. On chi-squared tests for multiway contingency tables with cell proportions
  estimated from survey data. The Annals of Statistics. 1984;12:46-60. doi:10.1214/aos/1176346391
Rao and Wu 1988: Rao JNK, Wu CFJ. Resampling inference with complex survey data. Journal of the American Statistical
  Association. 1988;83:231-241. doi:10.1080/01621459.1988.10478591
Rubin 1987: 'Rubin DB. Multiple imputation for nonresponse in surveys. New York: John Wiley & Sons; 1987. doi:10.1002/9780470316696'
Seabold and Perktold 2010: 'Seabold S, Perktold J. Statsmodels: econometric and statistical modeling with Python.
  In: Proceedings of the 9th Python in Science Conference; 2010. p. 92-96. doi:10.25080/Majora-92bf1922-011'
Spiegelhalter 2005: Spiegelhalter DJ. Funnel plots for comparing institutional performance. Statistics in Medicine.
  2005;24:1185-1202. doi:10.1002/sim.1970
van Houwelingen and le Cessie 1990: van Houwelingen JC, le Cessie S. Predictive value of statistical models. Statistics
  in Medicine. 1990;9:1303-1325. doi:10.1002/sim.4780091109
von Elm and others 2007: 'von Elm E, Altman DG, Egger M, Pocock SJ, Gøtzsche PC, Vandenbroucke JP. The Strengthening
  the Reporting of Observational Studies in Epidemiology (STROBE) statement: guidelines for reporting observational
  studies. The Lancet. 2007;370:1453-1457. doi:10.1016/S0140-6736(07)61602-X'
Weinberg 1901: Weinberg W. Beiträge zur Physiologie und Pathologie der Mehrlingsgeburten beim Menschen. Archiv für
  die gesammte Physiologie des Menschen und der Thiere. 1901;88:346-430. doi:10.1007/BF01657695
Wilson 1927: Wilson EB. Probable inference, the law of succession, and statistical inference. Journal of the American
  Statistical Association. 1927;22:209-212. doi:10.1080/01621459.1927.10502953
Zou 2004: Zou G. A modified Poisson regression approach to prospective studies with binary data. American Journal
  of Epidemiology. 2004;159:702-706. doi:10.1093/aje/kwh090
