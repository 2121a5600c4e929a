"""From a study's tables to its figures."""

import json

from multibirth.figures.catalogue import draw_all
from multibirth.pipeline.plan import Plan
from multibirth.pipeline.store import read_tables
from multibirth.sharing.results import Results


def draw_figures(plan: Plan) -> None:
    results = Results.of(plan.outputs.name, plan.study("draw"), read_tables(plan.outputs))
    drawn = {name: files["svg"].decode() for name, files in draw_all(results).items()}
    plan.outputs.bundle("figures").write_text(json.dumps(drawn))
