"""The claims file: what a paper printed, as it printed it."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, field_validator, model_validator

from multibirth.audit.printed import Printed, read_count, read_number
from multibirth.study.yaml_file import Keys

FORMAT = 1
MAX_MODELS = 50
MAX_ENTRIES = 500


def _number(given: Any) -> Printed:
    if not isinstance(given, str):
        raise ValueError("this takes one number, as printed. Put quotes around it.")
    return read_number(given)


def _lower_case(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def _term_list(given: Any) -> Any:
    return [term.strip() for term in re.split("[+,]", given)] if isinstance(given, str) else given


Number = Annotated[Printed, PlainValidator(_number, json_schema_input_type=str)]
Count = Annotated[int, BeforeValidator(lambda given: read_count(str(given)))]
TermList = Annotated[list[str], BeforeValidator(_term_list)]
AnyCase = BeforeValidator(_lower_case)


class Placed(Keys):
    where: str = Field("", description="Where it stands in the text, such as `Table 2`.")

    @model_validator(mode="before")
    @classmethod
    def _no_split_numbers(cls, given: Any) -> Any:
        # In braces, YAML reads {estimate: 0,70} as an estimate of 0 and a key named 70.
        if isinstance(given, dict) and (stray := [key for key in given if str(key).isdigit()]):
            raise ValueError(f'a comma cuts ",{stray[0]}" off a number. In braces, put quotes around it: "0,70".')
        return given


class PrintedTerm(Placed):
    estimate: Number | None = Field(None, description="The coefficient.")
    std_error: Number | None = Field(None, description="Its standard error.")
    statistic: Number | None = Field(None, description="Its z, t or chi-square statistic.")
    p_value: Number | None = Field(None, description="Its p-value, or a bound such as `<0.001`.")
    conf_low: Number | None = Field(None, description="The lower limit of the coefficient's interval.")
    conf_high: Number | None = Field(None, description="The upper limit of the coefficient's interval.")
    odds_ratio: Number | None = Field(None, description="The exponential of the coefficient.")
    odds_ratio_low: Number | None = Field(None, description="The lower limit of the odds ratio's interval.")
    odds_ratio_high: Number | None = Field(None, description="The upper limit of the odds ratio's interval.")
    sign: Annotated[Literal["positive", "negative"], AnyCase] | None = Field(
        None, description="The direction that the text gives it in words."
    )
    significant: bool | None = Field(None, description="Whether the text calls it significant.")


class Slope(PrintedTerm):
    sum_of: TermList = Field(min_length=1, max_length=8, description="The terms whose coefficients add up to it.")
    per: float = Field(1, gt=0, le=1e9, description="How many units it is given for, such as 10 for a decade.")


class Auc(Placed):
    value: Number | None = Field(None, description="The area under the ROC curve, from 0 to 1.")
    low: Number | None = Field(None, description="The lower limit of its interval.")
    high: Number | None = Field(None, description="The upper limit of its interval.")


class Selection(Placed):
    searched: TermList = Field([], description="The terms that the search could choose from.")
    aic: dict[str, Number] = Field(
        {}, max_length=MAX_ENTRIES, description="Each candidate, such as `age + parity`, and its AIC."
    )
    winner: str | None = Field(None, description="The candidate said to have the lowest AIC.")


class Sized(Placed):
    n: Count | None = Field(None, ge=1, description="The number of records. A model's own overrides the paper's.")
    events: Count | None = Field(None, description="How many of those records had the event.")


class Model(Sized):
    name: str = Field("", description="Tells apart models with one link, such as `adjusted`.")
    link: Annotated[Literal["logit", "probit", "cloglog", "identity"], AnyCase] = Field(
        "logit", description="The link function."
    )
    parameters: Count | None = Field(None, ge=1, description="The number of coefficients, counting the intercept.")
    deviance: Number | None = Field(None, description="The residual deviance, or -2 log-likelihood.")
    df_residual: Count | None = Field(None, description="The residual degrees of freedom.")
    deviance_p: Number | None = Field(None, description="The p-value of the residual deviance as a test of fit.")
    null_deviance: Number | None = Field(None, description="The deviance with the intercept alone.")
    df_null: Count | None = Field(None, description="The degrees of freedom of the null deviance.")
    aic: Number | None = Field(None, description="Akaike's information criterion.")
    bic: Number | None = Field(None, description="The Bayesian information criterion.")
    grouped: bool | None = Field(
        None, description="Whether the deviance is of groups, not records. Left out: inferred."
    )
    weighted: bool = Field(False, description="The fit is weighted, so its deviance and df do not follow from n.")
    confidence: float = Field(95, ge=50, lt=100, description="The level of the intervals, in per cent.")
    intervals: Annotated[Literal["wald", "profile", "other"], AnyCase] | None = Field(
        None, description="How the intervals were made, if stated. `other`, such as a bootstrap, skips their width."
    )
    tests: Annotated[Literal["wald", "likelihood_ratio", "other"], AnyCase] | None = Field(
        None, description="How the p-values were made, if stated. `other`, such as adjusted ones, skips them."
    )
    terms: dict[str, PrintedTerm] = Field(
        {}, max_length=MAX_ENTRIES, description="The coefficients, by name. An interaction reads `age:religion`."
    )
    slopes: dict[str, Slope] = Field(
        {}, max_length=50, description="Figures derived from the coefficients, such as a subgroup's slope, by name."
    )
    auc: Auc | None = Field(None, description="The area under the ROC curve.")
    variance: Number | None = Field(None, description="The variance of a random intercept.")
    approximation: Annotated[Literal["laplace", "quadrature"], AnyCase] | None = Field(
        None, description="How the random intercept was integrated out, if stated."
    )
    selection: Selection | None = Field(None, description="A search for the best subset of terms by AIC.")

    @property
    def least_events(self) -> float | None:
        """What a table's own intervals show. A claims file states its events instead."""
        return None

    @property
    def rows(self) -> dict[str, PrintedTerm]:
        """Everything that is printed like a coefficient."""
        return {**self.terms, **self.slopes}

    @model_validator(mode="after")
    def _slopes_name_terms(self) -> Self:
        for name, slope in self.slopes.items():
            if name in self.terms:
                raise ValueError(f'"{name}" is both a term and a slope. Give the slope another name.')
            if absent := [term for term in slope.sum_of if term not in self.terms]:
                raise ValueError(f'the slope "{name}" adds "{absent[0]}". List it under terms, as {absent[0]}: {{}}')
        return self


class Rate(Placed):
    value: Number = Field(description="The rate of the event, as printed.")
    per: Count = Field(100, ge=1, description="What it is out of: 100 for a percentage, or 1000.")
    this_sample: bool = Field(False, description="It describes all of the paper's own records, not an outside source.")
    level: str | None = Field(None, description="Or the level of a variable whose records it describes.")


class Percentage(Placed):
    count: Count = Field(description="The numerator.")
    total: Count = Field(ge=1, description="The denominator.")
    percent: Number = Field(description="The percentage, as printed.")


class TwoByTwo(Placed):
    exposed_events: Count = Field(description="Exposed records with the event.")
    exposed_nonevents: Count = Field(description="Exposed records without it.")
    unexposed_events: Count = Field(description="Unexposed records with the event.")
    unexposed_nonevents: Count = Field(description="Unexposed records without it.")
    odds_ratio: Number = Field(description="The crude odds ratio, as printed.")
    odds_ratio_low: Number | None = Field(None, description="The lower limit of its 95% interval.")
    odds_ratio_high: Number | None = Field(None, description="The upper limit of its 95% interval.")


class Note(Placed):
    text: str = Field(description="The remark, which the audit prints as it is.")


class Claims(Sized):
    format: int = Field(FORMAT, description="The version of this file's format.")
    title: str | None = Field(None, description="What the audit calls the paper.")
    mothers: Count | None = Field(None, ge=1, description="The number of mothers.")
    counts: dict[str, Sized] = Field(
        {}, max_length=MAX_ENTRIES, description="The `n` and `events` of a level, by its name."
    )
    models: list[Model] = Field([], max_length=MAX_MODELS, description="The fitted models.")
    rates: dict[str, Rate] = Field({}, max_length=50, description="Quoted rates of the event, by what they describe.")
    percentages: dict[str, Percentage] = Field(
        {}, max_length=MAX_ENTRIES, description="Percentages printed beside their counts, by name."
    )
    two_by_two: dict[str, TwoByTwo] = Field(
        {}, max_length=100, description="Crude odds ratios printed beside their tables, by exposure."
    )
    notes: dict[str, Note] = Field(
        {}, max_length=MAX_ENTRIES, description="A reader's remarks that no arithmetic can check, by subject."
    )

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        if version != FORMAT:
            raise ValueError(f"this release reads claims of format {FORMAT} only. Upgrade multibirth.")
        return version
