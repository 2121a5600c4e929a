"""A build hook: put the git commit in the wheel, so that an installed copy can name it in its reports."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RecordCommit(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Loaded by path, since the package's own dependencies are absent while it is being built.
        commit_of = runpy.run_path(str(Path(self.root, "scripts/multibirth/pipeline/commit.py")))["commit_of"]
        self.folder = tempfile.TemporaryDirectory()
        note = Path(self.folder.name, "commit")
        note.write_text(commit_of(Path(self.root)))
        build_data["force_include"][str(note)] = "multibirth/bundled/commit"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
