import os

import pytest

# Tests run side by side, and BLAS threads would only fight over the cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"


@pytest.fixture
def uncorrected(monkeypatch):
    """Robust errors as other programs give them, with no allowance for few units or few events."""
    from multibirth.models.few_events import FewEvents
    from multibirth.models.few_units import FewUnits

    for correction in (FewUnits, FewEvents):
        monkeypatch.setattr(correction, "corrected", lambda self, contrasts, usual: usual)
