import shutil

import pytest

import multibirth
from registers import ward, write_study


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    multibirth.run(write_study(folder, ward()), folder / "out", exports=True)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    """ward.yaml and ward.csv, with a finished run and its exports under out/."""
    return shutil.copytree(finished, tmp_path / "moved")
