import contextlib
import os
import pty
import signal
import subprocess
import sys
import termios

import pytest

import multibirth
from registers import ward, write_study
from shared_material import ROOT

COMMANDS = {
    "multibirth": ["multibirth", "run", "ward.yaml"],
    "snakemake": ["snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "4", "--config", "study=ward.yaml"],
}


@pytest.mark.parametrize("through", COMMANDS)
def test_a_bootstrap_shows_a_bar_on_a_terminal_and_ctrl_c_stops_it(through, tmp_path):
    study = write_study(tmp_path, ward(), bootstrap={"replicates": 10_000})
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen([sys.executable, "-m", *COMMANDS[through]], cwd=tmp_path, stderr=terminal) as running:
        os.close(terminal)
        shown = b""
        while b"/10000 [" not in shown:
            shown += os.read(screen, 1000)
        running.send_signal(signal.SIGINT)
        with contextlib.suppress(OSError):  # how a terminal says that its program has ended
            while more := os.read(screen, 1000):
                shown += more
    assert running.returncode == 130 and b"Stopped." in shown and b"Traceback" not in shown
    assert not (tmp_path / "results/ward/bootstrap_auc.csv").exists()
    study.write_text(study.read_text().replace("10000", "20"))
    multibirth.run(study, tmp_path)
    assert multibirth.verify(tmp_path) == {"ward": []}
