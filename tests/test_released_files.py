"""What users stored with the first release, commit 325f7a6, which made or ran all that is in released/."""

import io
import json
import tarfile

import pandas as pd
import pytest

import multibirth
from registers import snapshot
from shared_material import ROOT

RELEASED = ROOT / "tests/released"


@pytest.fixture
def project(tmp_path):
    """A study that was run with its exports, and an audit. Of the figure files, only one figure's are kept."""
    with tarfile.open(RELEASED / "project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for name in ("ward.yaml", "paper.yaml"):
        assert (tmp_path / name).read_bytes() == (RELEASED / name).read_bytes()
    return tmp_path


def test_its_results_still_verify(project):
    assert multibirth.verify(project) == {"paper": [], "ward": []}


def test_its_study_and_claims_rerun_in_place_and_give_the_same_tables(project):
    before = {name: content for name, content in snapshot(project / "results").items() if name.endswith(".csv")}
    multibirth.run(project / "ward.yaml", project, exports=True)
    multibirth.audit_file(project / "paper.yaml", project)
    assert len(before) == 30 and multibirth.verify(project) == {"paper": [], "ward": []}
    for name, content in before.items():
        new, old = pd.read_csv(project / "results" / name), pd.read_csv(io.BytesIO(content))
        if name in ("ward/calibration.csv", "ward/binned_residuals.csv"):
            # That release joined neighbouring groups with few events.
            new, old = (table.groupby("link")[["events", "nonevents"]].sum() for table in (new, old))
        if name.startswith("ward/bootstrap"):
            # Its draws followed the order of the rows.
            new, old = (table.groupby("link")[["wins" if "wins" in old else "auc"]].sum() for table in (new, old))
        if name == "ward/classification.csv":
            # Its default threshold was a half.
            new, old = (table.query("rule == 'Youden'") for table in (new, old))
        pd.testing.assert_frame_equal(new[old.columns], old, rtol=1e-7, obj=name)


@pytest.mark.parametrize("name", ["reports/ward.docx", "reports/ward.html", "results/ward/rates.csv"])
def test_one_of_its_files_that_was_edited_is_kept(project, name):
    (project / name).write_bytes(b"mine")
    with pytest.raises(multibirth.Refusal, match=rf"since:\n  \S+{name}\nMove"):
        multibirth.run(project / "ward.yaml", project, exports=True)
    assert (project / name).read_bytes() == b"mine"


def test_its_site_export_is_pooled_with_a_new_one(project):
    records = pd.read_csv(project / "ward.csv")
    records[100:].to_csv(project / "ward.csv", index=False)
    new = multibirth.run(project / "ward.yaml", project, name="annex").with_suffix(".site.json")
    multibirth.compare(RELEASED / "ward.site.json", new, out=project)
    stored = pd.DataFrame(json.loads((RELEASED / "ward.site.json").read_text())["estimates"])
    pooled = pd.read_csv(project / "results/comparison/sites.csv").query("site == 'ward'")
    pd.testing.assert_frame_equal(pooled[list(stored)], stored)
