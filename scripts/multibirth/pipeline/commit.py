"""Ask git which commit a checkout is at."""

import subprocess
from pathlib import Path


def commit_of(checkout: Path) -> str:
    """With `-dirty` after it if files have been edited."""
    command = ["git", "--git-dir=.git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
