"""Which figure each column holds, by its heading and its cells, and which columns make one model."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from multibirth.audit.article import as_shown, without_marks
from multibirth.audit.estimate import is_centred
from multibirth.audit.notation import COEFFICIENT
from multibirth.audit.printed import read_number
from multibirth.audit.tables.cells import Kind
from multibirth.audit.tables.headings import confidence_of, is_of_another_test, measure_of, names_no_ratio, roles
from multibirth.audit.tables.panels import Panel

EFFECTS = ("ratio", "estimate")
_MODELS = re.compile(r"(?i)logi[st]|probit|\bcox\b|poisson|hazard")


@dataclass
class ModelColumns:
    """The columns of one model, by the figure that each holds."""

    columns: dict[str, int] = field(default_factory=dict)
    label: str = ""
    measure: str = ""
    is_named: bool = True  # its measure is in a heading, and not only in the caption or the notes
    is_mixed: bool = False  # its heading allows for ratios and differences
    confidence: str = "95"

    @property
    def effect(self) -> int:
        return self.columns.get("ratio", self.columns.get("estimate", -1))


def models_of(panel: Panel, is_alone: bool, usual_measure: str) -> list[ModelColumns]:
    """A table that `is_alone` was given to be audited. In an article, coefficients must be said to be of a ratio.

    `usual_measure` is the article's, for figures that look like ratios in a table that names none.
    """
    if not is_alone and _is_askew(panel):
        # Its headings still tell of the table, though not of any one column.
        said = " ".join(map(panel.heading, range(len(panel.headings))))
        panel.headings, usual_measure = [[] for _ in panel.headings], measure_of(said) or usual_measure
    found = _roles_of_columns(panel)
    models = _gathered(panel, found)
    tests = [at for at, role in found.items() if role == "p_value"]
    if models and models[-1].effect < 0 and "p_value" in models[-1].columns and tests[0] < models[0].effect:
        # Tests stand both first and last, so the first is of the counts before it.
        models = _gathered(panel, {at: role for at, role in found.items() if at != tests[0]})
    models = [_described(panel, model, usual_measure) for model in models if model.effect >= 0]
    is_of_ratios = is_alone or bool(_MODELS.search(f"{panel.grid.caption} {panel.grid.notes}"))
    return [model for model in models if model.measure and (model.measure != COEFFICIENT or is_of_ratios)]


def _is_askew(panel: Panel) -> bool:
    """As where a conversion has lost the spans: one row of headings, which stops short of the figures."""
    last = max((at for at in range(len(panel.headings)) if panel.kinds(at)), default=0)
    return (
        not panel.grid.is_inferred
        and max(map(len, panel.headings)) == 1
        and not panel.headings[last]
        and not _holds_an_upper_limit(panel, last)
    )


def _holds_an_upper_limit(panel: Panel, column: int) -> bool:
    """Its heading is then the one before it."""
    return "interval" in roles(panel.heading(column - 1)) or (
        Kind.INTERVAL in panel.kinds(column) and bool(measure_of(panel.heading(column - 1)))
    )


def _are_ratio_and_limits(panel: Panel, columns: list[int]) -> bool:
    """By their figures alone."""
    rows = [[row.cells[at] for at in columns] for row in panel.rows]
    wholes = [[each.value for each in row] for row in rows if all(each.kind is Kind.NUMBER for each in row)]
    fitting = 0
    for whole in wholes:
        with suppress(ValueError):
            value, low, high = numbers = list(map(read_number, whole))
            fitting += "." in whole[1] and low.value < value.value < high.value and is_centred(numbers, True, 0.1)
    return fitting >= max(2, 0.6 * len(wholes))


def _own_roles(panel: Panel, column: int) -> list[str]:
    """Those of the lowest heading that names any."""
    return next(filter(None, (roles(cell.text) for cell in reversed(panel.headings[column]))), [])


def _roles_of_columns(panel: Panel) -> dict[int, str]:
    width, found = len(panel.headings), dict[int, str]()
    usual = [next(iter(Counter(panel.kinds(at)).most_common(1)), (None,))[0] for at in range(width)]
    filled = [at for at in range(width) if usual[at] and at not in panel.name_columns]
    for place, at in enumerate(filled):
        named, kind = _own_roles(panel, at), usual[at]
        before = filled[place - 1] if place else -1
        following = usual[filled[place + 1]] if place + 1 < len(filled) else None
        shares = before >= 0 and panel.headings[at][-1:] in ([], panel.headings[before][-1:])
        effects = [role for role in named if role in EFFECTS]
        limits = [role for role in named if role in ("low", "high")]
        if at in found:
            continue
        if (
            named[:1] in ([], ["ratio"])
            and len(columns := filled[place : place + 3]) == 3
            and _are_ratio_and_limits(panel, columns)
        ):
            found |= dict(zip(columns, ("ratio", "low", "high"), strict=True))
        elif Kind.WITH_INTERVAL in panel.kinds(at) and (kind is Kind.WITH_INTERVAL or named[:1] != ["p_value"]):
            found[at] = "estimate" if effects == ["estimate"] else "ratio"
        elif kind is Kind.INTERVAL:
            # Two figures under a p, or beside ratios that have their own intervals, are stacked and no interval.
            if before in found and named[:1] != ["p_value"] and usual[before] is not Kind.WITH_INTERVAL:
                found[at] = "interval"
        elif kind is Kind.FRACTION or (named[:1] == ["count"] and not effects):
            continue
        elif len(limits) == 1 and kind in (Kind.NUMBER, Kind.ODD):
            found[at] = limits[0]
        elif found.get(before) == "low" and (shares or "interval" in named or limits):
            found[at] = "high"
        elif (
            named[:1] == ["interval"]
            or (limits and not effects)
            or (shares and "interval" in named and found.get(before) in EFFECTS)
        ):
            found[at] = "interval" if kind is Kind.ODD else "low"
        elif named[:1] == ["p_value"]:
            found |= {} if is_of_another_test(panel.heading(at)) else {at: "p_value"}
        elif named[:1] in (["std_error"], ["statistic"]):
            found[at] = named[0]
        elif effects and not (
            kind is Kind.PAIR and effects[0] == "ratio" and not {"interval", "std_error", "p_value"} & set(named)
        ):
            found[at] = effects[0] if len(effects) == 1 else "ratio"
        elif kind is Kind.NUMBER and following is Kind.INTERVAL and not named:
            found[at] = "ratio"  # if the caption bears that out
    return found


def _gathered(panel: Panel, found: dict[int, str]) -> list[ModelColumns]:
    """A new model starts where a kind of column comes again, or under another spanning heading."""
    models: list[ModelColumns] = []
    for at, role in found.items():
        held = models[-1].columns if models else {}
        has_limits = "interval" in held or "high" in held
        is_again = role in held or (role in ("interval", "low") and has_limits)
        is_again |= (
            role == "estimate" and "ratio" in held and "interval" not in held and _holds_intervals(panel, held["ratio"])
        )
        if not held or is_again or _are_apart(panel, max(held.values()), at, role):
            models.append(ModelColumns())
        models[-1].columns[role] = at
    return models


def _holds_intervals(panel: Panel, column: int) -> bool:
    return Kind.WITH_INTERVAL in panel.kinds(column)


def _are_apart(panel: Panel, before: int, at: int, role: str) -> bool:
    tops = [panel.headings[each][0] for each in (before, at) if len(panel.headings[each]) > 1]
    is_spanned = len(tops) == 2 and tops[0] is not tops[1] and all(cell.columns > 1 for cell in tops)
    return is_spanned and role in (*EFFECTS, "p_value") and not any("interval" in roles(cell.text) for cell in tops)


def _described(panel: Panel, model: ModelColumns, usual_measure: str) -> ModelColumns:
    at, grid = model.effect, panel.grid
    texts = [cell.text for cell in reversed(panel.headings[at])]
    if "ratio" not in model.columns:
        model.measure = COEFFICIENT
    elif re.match(r"(?i)\W*(?:adjusted |crude )?ratio\b", "".join(texts[:1])):
        model.measure, model.is_named = "ratio", False
    elif said := next((text for text in texts if measure_of(text) or _says_otherwise(text)), ""):
        model.measure = measure_of(said)
        model.is_mixed = bool(re.search(r"(?i)differen|β|\bbeta|coef|\bmean|unless", without_marks(said)))
    else:
        inside = [row.cells[at].measure or measure_of(f"{row.group_name} {row.name}") for row in panel.rows]
        beside = [
            panel.heading(each)
            for each in range(len(panel.headings))
            if each in model.columns.values() or each in panel.name_columns
        ]
        model.measure = next(filter(None, [*inside, *map(measure_of, [*beside, grid.caption, grid.notes])]), "")
        model.measure = model.measure or ("odds ratio" if re.search(r"(?i)logistic", grid.caption) else "")
        model.is_named = False
        if (
            not model.measure
            and not names_no_ratio(f"{panel.heading(at)} {grid.caption}")
            and _lie_around_one(panel, at)
        ):
            model.measure = usual_measure
    if (
        model.measure == "odds ratio"
        and re.search(r"(?i)\bcox\b", grid.caption)
        and re.search(r"(?i)exp ?\(", " ".join(texts))
    ):
        model.measure = "hazard ratio"
    headed = (cell.text for column in model.columns.values() for cell in panel.headings[column])
    model.confidence = next(filter(None, map(confidence_of, headed)), "95")
    model.label = _label(panel, at)
    return model


def _lie_around_one(panel: Panel, column: int) -> bool:
    values = sorted(float(each) for row in panel.rows if re.fullmatch(r"\d*\.\d+", each := row.cells[column].value))
    return len(values) > 1 and 0.3 < values[len(values) // 2] < 4


def _says_otherwise(heading: str) -> bool:
    """That the column is of means or shares. An outcome's name, such as "smoking prevalence", does not say so."""
    return (names_no_ratio(heading) or bool(re.search(r"(?<![\d ]) ?%|^%", heading))) and "interval" in roles(heading)


def _label(panel: Panel, column: int) -> str:
    """What tells this model from its neighbours: the headings above its own, or else its own."""
    texts = [as_shown(without_marks(cell.text)) for cell in panel.headings[column]]
    spanners = [text for text in texts[:-1] if len(text) < 60]
    return (
        ", ".join(spanners)
        if spanners and not re.search(r"(?i)adj|crude|^[acu]or", texts[-1])
        else ", ".join(spanners + texts[-1:])
    )
