"""Smoking and low birth weight in MASS's birthwt, as three programs lay it out."""

import pytest

from multibirth.audit.whole_file import audit_path

R = """
Coefficients:
              Estimate Std. Error z value Pr(>|z|)
(Intercept)   -1.00755    0.86166  -1.169  0.24228
smoke          1.10055    0.37195   2.959  0.00309 **
age           -0.03488    0.03340  -1.044  0.29634
---
Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
"""
STATA = """
------------------------------------------------------------------------------
         low | Odds ratio   Std. err.      z    P>|z|     [95% conf. interval]
-------------+----------------------------------------------------------------
       smoke |    3.00582   1.118001     2.96   0.003     1.449982    6.231081
             |
        race |
      Black  |   2.749483   1.356659     2.05   0.040     1.045318    7.231924
             |
       _cons |    .365111   .3146026    -1.17   0.242     .0674491    1.976395
------------------------------------------------------------------------------
"""
SAS = """
                                   Standard          Wald
Parameter          DF    Estimate       Error    Chi-Square    Pr > ChiSq

Intercept           1     -1.0076      0.8617        1.3673        0.2423
smoke               1      1.1006      0.3719        8.7552        0.0031

                 Odds Ratio Estimates

                          Point          95% Wald
Effect                 Estimate      Confidence Limits

smoke                     3.006       1.450       6.231
"""


@pytest.mark.parametrize(
    ("text", "subjects", "right", "wrong"),
    [
        (R, ["(Intercept)", "smoke", "age"], "2.959", "2.599"),
        (STATA, ["smoke", "race: Black", "_cons"], "1.118001", "1.811001"),
        (SAS, ["Intercept", "smoke", "smoke"], "8.7552", "7.8552"),
    ],
    ids=["R", "Stata", "SAS"],
)
def test_pasted_output_audits_clean_until_a_figure_is_changed(tmp_path, text, subjects, right, wrong):
    path = tmp_path / "output.txt"
    path.write_text(text)
    audited = audit_path(path)
    assert [each.subject for each in audited.reading.in_tables] == subjects
    assert audited.tables["audit"]["finding"].isna().all()
    path.write_text(text.replace(right, wrong))
    assert set(audit_path(path).tables["audit"].dropna(subset="finding")["subject"]) == {"smoke"}
