"""Table 3, and the ranking that also lets interactions in."""

from collections.abc import Iterator
from typing import Any

from multibirth.report.blocks import Block, Heading, Paragraph, Table
from multibirth.report.sections.wording import sentences, unless_hidden
from multibirth.results import digits
from multibirth.results.copy import Results, link_name
from multibirth.results.terms import Formula

MAX_MODELS_SHOWN = 32


def selection_blocks(results: Results) -> Iterator[Block]:
    if not len(results.table("selection_main")):
        return
    yield Heading("Variable selection")
    has_interactions = any(len(term) > 1 for term in results.terms)
    criterion = digits.capital(results.design.criterion)
    table = _ranking(results, "selection_main", f"{criterion} of each subset of the predictors", "Table 3")
    among = "Among the main effects" if has_interactions else "Of all subsets"
    yield from (Paragraph(_winners(results, "selection_main", among), [table]), table)
    shown = {term for model in results.table("selection")["model"] for term in model.terms if len(term.factors) > 1}
    if has_interactions and "selection" in results.abridged and not shown:
        yield Paragraph("The models with interactions are left out, as few records settle them.")
    elif has_interactions:
        table = _ranking(results, "selection", f"{criterion} of each subset, interactions included", "")
        yield from (Paragraph(_winners(results, "selection", "Once interactions may enter"), [table]), table)


def _winners(results: Results, name: str, among: str) -> str:
    table = results.table(name)
    if not table.groupby("link")["is_best"].any().all():
        among = "The best model is left out of this copy. Of those shown"
    links: dict[Formula, list[str]] = {}
    for row in table.groupby("link", sort=False).head(1).itertuples():
        links.setdefault(row.model, []).append(link_name(str(row.link)))
    best = "; and ".join(f"“{results.model_name(model)}” for {digits.listing(names)}" for model, names in links.items())
    close = int((table[table["link"] == results.lead]["delta"] < 2).sum()) - 1
    shown = " shown" if name in results.abridged else ""
    rivals = (
        f"{digits.counted(close, 'other model')}{shown} {'are' if close > 1 else 'is'}"
        if close
        else f"no other model{shown} is"
    )
    doubt = ", so the choice is not firm" if close else ""
    lowest = f"{among}, the lowest {results.design.criterion} belongs to {best}."
    return f"{lowest} For {link_name(results.lead)}, {rivals} within 2 of it{doubt}."


def _ranking(results: Results, name: str, caption: str, label: str) -> Table:
    links, table = results.study.links, results.table(name)
    found: dict[tuple[Any, Any], Any] = {(row.model, row.link): row for row in table.itertuples()}
    models = list(dict.fromkeys([*table[table["link"] == results.lead]["model"], *table["model"]]))
    separated, rows = set(table[table["separated"]]["model"]), []
    for model in models[:MAX_MODELS_SHOWN]:
        rows.append([results.model_name(model) + (" †" if model in separated else "")])
        for row in (found.get((model, link)) for link in links):
            weight = digits.fixed(row.weight, 3) if row and row.weight >= 0.001 else "<0.001"
            rows[-1] += (
                unless_hidden(row, digits.fixed(row.aic, 2), digits.fixed(row.delta, 2), weight)
                if row
                else [digits.BLANK] * 3
            )
    short = results.design.criterion.split()[-1]
    header = [
        "Model",
        *(each for link in links for each in (f"{digits.capital(link_name(link))} {short}", "Δ", "Weight")),
    ]
    note = sentences(
        f"Every model is fitted to the same records. Δ is its {short} less the lowest.",
        results.design.has_robust_errors
        and "It counts each coefficient by its design effect, as the records are not independent.",
        name in results.abridged
        and "Models and AICs that would tell of a few records are left out. Δ and the weights are over the rest.",
        not table["all_listed"].all()
        and "Only the best models are listed, found by an exact search. The weights are over those listed.",
        len(models) > MAX_MODELS_SHOWN and f"The best {MAX_MODELS_SHOWN} of {len(models):,} are shown.",
        bool(separated) and "† Separated: the AIC uses the likelihood's upper limit.",
    )
    return Table(caption, header, rows, note, label)
