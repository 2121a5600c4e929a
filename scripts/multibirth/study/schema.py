"""A whole study: its coding, its model and the analyses that it asks for."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, field_validator, model_validator

from multibirth.study.analysis import MAIN, Analysis, Unit
from multibirth.study.coding import Coding
from multibirth.study.design import Design, SampleOfBabies
from multibirth.study.fields import Text, Texts
from multibirth.study.formula import checked_formula, parse_formula, variables_of
from multibirth.study.yaml_file import Keys

FORMAT = 1
MAX_MODELS = 20
MAX_SELECTION_TERMS = 20
MAX_SURVEY_SELECTION_TERMS = 10  # a design-based AIC gives branch and bound nothing to prune by
_NEED_A_MODEL = ("models", "method", "matched", "case_control", "bootstrap", "imputation", "claims", "random_intercept")
LinkName = Literal["logit", "probit", "cloglog", "log", "identity"]


class Bootstrap(Keys):
    replicates: int = Field(200, ge=20, le=10_000, description="How many resamples to draw.")


class Imputation(Keys):
    imputations: int = Field(20, ge=2, le=200, description="How many completed data sets to pool.")


class Study(Coding):
    format: int = Field(FORMAT, description="The version of this file's format.")
    title: str | None = Field(None, description="The report's title. Left out: made from the study's name.")
    source: str | None = Field(None, description="Where the records come from, with any credit. The report prints it.")
    limits: Texts = Field([], description="Sentences to add to the report's list of what limits its findings.")
    model: str | None = Field(
        None,
        description="Declared variables joined by `+`, `*` and `:`, with brackets if need be. Left out: rates alone.",
    )
    models: dict[Text, str] = Field(
        {}, max_length=MAX_MODELS, description="Further formulas, to show beside `model`, as in `{crude: age}`."
    )
    links: list[LinkName] = Field(["logit", "probit"], min_length=1, description="The links to fit.")
    method: Literal["ml", "firth", "exact", "minimum_chi_square"] | None = Field(
        None, description="The estimator. Left out: `ml`, and `firth` where the data are separated."
    )
    splines: dict[str, int] = Field({}, description="Numeric variables to fit as natural splines, with 2 to 6 df each.")
    sample_of_babies: bool | float = Field(
        False,
        description="The rows are a sample of babies, so 1/plurality is a sampling weight. Give the fraction that was "
        "drawn, as in `0.01`. `true` allows for any, with wider intervals.",
    )
    selection: bool = Field(True, description="Rank the subsets of the model's terms by AIC.")
    threshold: float | None = Field(
        None, gt=0, lt=1, description="The probability above which an event is predicted. Left out: the event's rate."
    )
    bootstrap: Bootstrap | None = Field(None, description="Correct the AUC for optimism and count selection wins.")
    imputation: Imputation | None = Field(None, description="Impute missing predictors, beside the complete cases.")
    seed: int = Field(1, ge=0, description="The seed of the bootstrap and the imputation.")
    hide_below: int = Field(
        5, ge=1, description="Shared files hide what rests on fewer records than this. 1 hides nothing."
    )
    numbering: Literal["reading", "paper"] = Field(
        "reading",
        description="`paper` opens the report with the Nigerian study's tables and figures, under its numbers.",
    )
    claims: str | None = Field(None, description="A claims file to audit against this study's fit.")

    @property
    def design(self) -> Design:
        if self.sample_of_babies:
            return SampleOfBabies(sampling_fraction=float(self.sample_of_babies))
        return replace(super().design, prevalence=self.case_control.prevalence if self.case_control else None)

    @cached_property
    def coding(self) -> Coding:
        """What reading needs. It has no labels, so that none can change a number."""
        keys = {key: getattr(self, key) for key in Coding.model_fields}
        keys["outcome"] = self.outcome.model_copy(
            update={"label": None, "multiple_birth": self.event_is_multiple_birth}
        )
        keys["variables"] = {name: each.model_copy(update={"label": None}) for name, each in self.variables.items()}
        if self.babies:
            unlabelled = {name: each.model_copy(update={"label": None}) for name, each in self.babies.outcomes.items()}
            keys["babies"] = self.babies.model_copy(update={"outcomes": unlabelled})
        return Coding.model_construct(**keys)

    @property
    def untitled(self) -> Self:
        """Less the words that only the page prints."""
        return self.model_copy(update={"title": None, "source": None, "limits": []})

    @cached_property
    def analyses(self) -> list[Analysis]:
        """The main one first. Further ones keep to its records, so that they differ only in their terms."""
        unit: Unit = (
            "deliveries" if self.records.row or self.records.delivery or self.event_is_multiple_birth else "records"
        )
        found, main = [], parse_formula(self.model) if self.model else []
        for name, terms in {MAIN: main, **{name: parse_formula(each) for name, each in self.models.items()}}.items():
            found.append(
                Analysis(
                    name=name,
                    unit=unit,
                    outcome=self.coding.outcome,
                    terms=terms,
                    splines={variable: df for variable, df in self.splines.items() if (variable,) in terms},
                    centres={name: each.centre for name, each in self.variables.items() if each.subtract},
                    complete_in=list(
                        dict.fromkeys([*variables_of(main + terms), *filter(None, [self.design.grouping])])
                    ),
                    links=list(self.links),
                    method=self.method,
                    design=self.design,
                    hide_below=self.hide_below,
                )
            )
        return found

    @property
    def analysis(self) -> Analysis:
        return self.analyses[0]

    @model_validator(mode="before")
    @classmethod
    def _switches(cls, given: Any) -> Any:
        """`bootstrap:` and `bootstrap: true` ask for it with its defaults."""
        if not isinstance(given, dict):
            return given
        meanings: dict[str, Any] = {"": {}, "true": {}, "yes": {}, "false": None, "no": None}
        named = (key for key in ("bootstrap", "imputation") if isinstance(given.get(key), str))
        return given | {key: meanings.get(given[key].lower(), given[key]) for key in named}

    @field_validator("format")
    @classmethod
    def _known_format(cls, version: int) -> int:
        if version != FORMAT:
            raise ValueError(f"this release reads format {FORMAT}, not {version}. Upgrade multibirth.")
        return version

    @field_validator("sample_of_babies", mode="before")
    @classmethod
    def _a_fraction(cls, given: Any) -> Any:
        with suppress(ValidationError):
            return TypeAdapter(bool).validate_python(given)
        with suppress(ValidationError):
            return TypeAdapter(Annotated[float, Field(gt=0, le=1)]).validate_python(given)
        raise ValueError("give the fraction of all babies that was drawn, such as 0.01 for 1%, or else true.")

    _parses = field_validator("model")(checked_formula)

    @field_validator("models")
    @classmethod
    def _each_parses(cls, models: dict[str, str]) -> dict[str, str]:
        for name, formula in models.items():
            if name.strip().casefold() in (MAIN, ""):
                raise ValueError(f'"{name}" cannot name a further model: {MAIN} is the one under `model`. Rename it.')
            try:
                parse_formula(formula)
            except ValueError as fault:
                raise ValueError(f"in {name}, {fault}") from None
        return models

    @field_validator("links", mode="before")
    @classmethod
    def _distinct_links(cls, links: Any) -> Any:
        links = [links] if isinstance(links, str) else links
        return list(dict.fromkeys(str(link).lower() for link in links)) if isinstance(links, list) else links

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if reasons := [*self._variable_conflicts(), *self._birth_conflicts(), *self._method_conflicts()]:
            raise ValueError("\n".join(reasons))
        return self

    def _variable_conflicts(self) -> Iterator[str]:
        used = list(dict.fromkeys(name for analysis in self.analyses for name in analysis.predictors))
        for name in used:
            if name not in self.variables:
                yield f'the model uses "{name}". Declare it under variables, or use: {", ".join(self.variables)}.'
            elif self._is_a_consequence(name):
                yield (
                    f"the model predicts a multiple birth from {name}, which seems to follow from one, as a "
                    "birthweight or a caesarean does. It would seem to predict well, and say nothing of causes.\n"
                    f"Take it out of the model or, if it is meant, add:  variables.{name}.follows_pregnancy: true\n"
                    f"If it was settled before this pregnancy, add:  variables.{name}.follows_pregnancy: false"
                )
        if not self.model and (needing := [key for key in _NEED_A_MODEL if getattr(self, key)]):
            yield f"{needing[0]} needs a model. Give one, as in  model: age + parity,  or remove {needing[0]}."
        if "intercept" in used:
            yield '"intercept" names the constant term. Give the variable another name.'
        for name, df in self.splines.items():
            if name not in used or (name in self.variables and self.variables[name].is_categorical):
                yield f'splines names "{name}", which is not a numeric variable of the model. Remove it.'
            if not 2 <= df <= 6:
                yield f"splines gives {name} {df} degrees of freedom. Choose 2 to 6."

    def _birth_conflicts(self) -> Iterator[str]:
        named = {f"twinning.{key}": [name] for key, name in self.twinning or () if name}
        named["babies.adjust"] = variables_of(self.babies.terms) if self.babies else []
        for key, name in ((key, name) for key, names in named.items() for name in names if name not in self.variables):
            yield f'{key} names "{name}". Declare it under variables, or use: {", ".join(self.variables)}.'
        for key, name in (
            ("twinning.sites", self.twinning and self.twinning.sites),
            ("random_intercept", self.design.grouping),
        ):
            if name in self.variables and not self.variables[name].is_categorical:
                yield f'{key} names "{name}", which has no levels. Give it some, or  open_levels: true'
        if any(self.design.grouping in analysis.predictors for analysis in self.analyses):
            yield f"{self.design.grouping} has a random intercept, so it cannot be in a model too. Remove one."
        if self.twinning and self.is_chosen_by_outcome:
            yield "twinning compares rates, which records that were chosen by their outcome do not give. Remove it."
        if self.babies and not (self.records.rows_are_babies and self.event_is_multiple_birth):
            yield "babies needs a row or a count for each baby (records.row: baby), and multiple birth as the outcome."
        for name, variable in ((name, each) for name, each in self.variables.items() if each.history):
            if not self.follows_mothers:
                yield f"{name} is a mother's history. Give records.mother and, where rows are babies, records.delivery."
            elif variable.history != "all_deliveries" and not self.order_of_deliveries:
                yield f"{name} needs her deliveries in order. Name a column of dates or ages under records.time."

    def _is_a_consequence(self, name: str) -> bool:
        variable = self.variables[name]
        is_unsettled = self.event_is_multiple_birth and variable.follows_pregnancy is None
        return is_unsettled and variable.seems_to_follow_pregnancy(name)

    def _method_conflicts(self) -> Iterator[str]:
        designs = [
            key
            for key in ("survey", "cluster", "matched", "sample_of_babies", "random_intercept")
            if getattr(self, key)
        ]
        special = f"method: {self.method}" if self.method not in (None, "ml") else None
        logit_only = [key for key in ("matched", "case_control") if getattr(self, key)]
        if self.method == "exact":
            logit_only.append("method: exact")
        most = MAX_SURVEY_SELECTION_TERMS if self.design.is_sampled else MAX_SELECTION_TERMS
        if self.selection and (terms := len(self.analysis.terms)) > most:
            yield f"selection takes up to {most} terms here, not {terms}. Drop some, or set selection: false."
        if len(designs) > 1:
            yield f"{' and '.join(designs)} each say how the records depend on one another. Keep one."
        if designs and special:
            yield f"{special} assumes independent records, and {designs[0]} says that they are not. Remove one."
        if logit_only and self.links != ["logit"]:
            yield f"{logit_only[0]} is valid for the logit link alone. Set links: [logit]."
        for link in (link for link in ("identity", "log") if link in self.links and (special or self.random_intercept)):
            yield f"{special or 'random_intercept'} needs a binomial likelihood, which {link} lacks. Remove one."
        if self.random_intercept and (other := [key for key in ("bootstrap", "case_control") if getattr(self, key)]):
            yield f"{other[0]} assumes that the model has no random intercept. Remove one."
        if self.case_control and (self.design.is_conditional or self.design.is_sampled or self.method == "exact"):
            yield "case_control corrects an ordinary intercept, which this design or method lacks. Remove it."
        if self.sample_of_babies and not self.records.weights_babies:
            yield "sample_of_babies weights each baby by 1/plurality. Give records.plurality, and no records.delivery."
        if self.records.weights_babies and (self.matched or self.method == "exact"):
            yield "matched and exact fits need whole records. Give records.delivery in place of records.plurality."
        if self.method == "exact" and (self.splines or self.bootstrap):
            yield "method: exact gives no predictions, so it takes neither splines nor a bootstrap. Remove them."
        if self.method == "minimum_chi_square" and self.bootstrap:
            yield "a resample can empty a group, which method: minimum_chi_square cannot fit. Remove one."
        if self.imputation and (designs or self.method in ("exact", "minimum_chi_square")):
            yield f"imputation assumes independent records and a likelihood fit. Remove it or {[*designs, special][0]}."
