"""The files that each run of `grade` changed, as they were before it, so that it can be undone."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_lib.files import write_atomic

STEPS_KEPT = 20
RUNNING, DONE, UNDOING = "running", "done", "undoing"


@dataclass(frozen=True)
class Step:
    folder: Path

    @property
    def download(self) -> str:
        return self._about()["download"]

    @property
    def state(self) -> str:
        return self._about()["state"]

    def set_state(self, state: str, download: str = "") -> None:
        about = {"download": download or self.download, "state": state}
        write_atomic(self.folder / "step.json", json.dumps(about))

    def files(self) -> Iterator[tuple[Path, Path | None]]:
        """Each path within the course folder, and its earlier content. None if it was new."""
        for kind in ("old", "new"):
            for copy in sorted((self.folder / kind).rglob("[!.]*")):
                if copy.is_file():
                    yield copy.relative_to(self.folder / kind), copy if kind == "old" else None

    def discard(self) -> None:
        (self.folder / "step.json").unlink()
        shutil.rmtree(self.folder)

    def _about(self) -> dict[str, str]:
        return json.loads((self.folder / "step.json").read_bytes())


class Journal:
    """Writes a course folder's files. Between `begin` and `end`, it keeps what they replace."""

    def __init__(self, course: Path) -> None:
        self._course, self._folder = course, course / "undo"
        self._download = ""
        self._step: Step | None = None

    @property
    def has_changes(self) -> bool:
        return self._step is not None

    def steps(self) -> list[Step]:
        return [Step(about.parent) for about in sorted(self._folder.glob("*/step.json"))]

    def begin(self, download: Path) -> None:
        """A run that finishes a killed one is the same step. One that changes nothing is none."""
        self._download = str(download.resolve())
        for last in self.steps()[-1:]:
            if (last.state, last.download) == (RUNNING, self._download):
                self._step = last

    def end(self) -> None:
        if self._step:
            self._step.set_state(DONE)
            for step in self.steps()[:-STEPS_KEPT]:
                step.discard()
        self._download, self._step = "", None

    def write(self, path: Path, content: bytes | str) -> None:
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        if not (path.exists() and path.read_bytes() == data):
            self._keep(path)
            write_atomic(path, data)

    def remove(self, path: Path) -> None:
        if path.exists():
            self._keep(path)
            path.unlink()

    def _keep(self, path: Path) -> None:
        if not self._download:
            return
        self._step = self._step or self._new_step()
        inside = path.relative_to(self._course)
        old, new = (self._step.folder / kind / inside for kind in ("old", "new"))
        if old.exists() or new.exists():
            return
        if path.exists():
            write_atomic(old, path.read_bytes())
        else:
            write_atomic(new, b"")

    def _new_step(self) -> Step:
        number = max((int(step.folder.name) for step in self.steps()), default=0) + 1
        step = Step(self._folder / f"{number:05}")
        shutil.rmtree(step.folder, ignore_errors=True)  # what a killed `discard` left
        step.set_state(RUNNING, self._download)
        return step
