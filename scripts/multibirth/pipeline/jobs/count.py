"""From record files to the study's counts."""

from multibirth.counts.merge import merge_parts
from multibirth.counts.tally import Part, tally_file
from multibirth.pipeline.fingerprints import checksum
from multibirth.pipeline.plan import MEMORY, Plan
from multibirth.refusal import Refusal


def count_file(plan: Plan, key: str) -> None:
    source = plan.parts[key]
    part = tally_file(source, plan.study("count"), plan.key)
    if checksum(source.path, MEMORY) != plan.checksums[source.path]:
        raise Refusal(f"{source.path.name} changed while it was being read. Run again once it is saved.")
    part.write(plan.outputs.part(key))


def merge_counts(plan: Plan) -> None:
    paths = [plan.outputs.part(key) for key in plan.parts]
    for outdated in set(paths[0].parent.glob("*.part")) - set(paths):
        outdated.unlink()
    merge_parts([Part.read(path) for path in paths], plan.study("merge")).write(plan.outputs.counts)
