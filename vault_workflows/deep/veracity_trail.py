"""The panel's trail: every step of every audit, outside the vault, in a git repository of its own.

trails/log.jsonl                          an entry for each run and each audit; only ever appended to
trails/TARGET/rejected.json               the ids of the findings that are gone for good
trails/TARGET/audit-001/audit.json        the format, the options, and whether it has finished
trails/TARGET/audit-001/run-01/*.json     each reviewer's reply, the result, and the decisions
trails/TARGET/audit-001/run-01/before.*   the text before the run, and after.* the text after its fixes
"""

import contextlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from vault_adapter.errors import CitewatchError
from vault_adapter.files.git_process import run_git

T = TypeVar("T")

FORMAT = 1
# The user's own hooks, signing and identity have no business in this repository.
_OWN = (
    "user.name=citewatch",
    "user.email=citewatch@localhost",
    "commit.gpgsign=false",
    f"core.hooksPath={os.devnull}",
)


class Folder:
    """Steps that are saved as they are taken."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get_or_compute(self, name: str, kind: type[T], make: Callable[[], T]) -> T:
        adapter, file = TypeAdapter(kind), self.path / f"{name}.json"
        if file.exists():
            try:
                return adapter.validate_json(file.read_bytes())
            except ValueError as error:
                raise CitewatchError(
                    f"{file} is damaged.", "Delete it, and that step is taken again."
                ) from error
        value = make()
        self.put(file.name, adapter.dump_json(value, indent=1))
        return value

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def read(self, name: str, default: Any) -> Any:
        return json.loads((self.path / name).read_bytes()) if self.has(name) else default

    def put(self, name: str, data: bytes) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.path / f".{name}.new"
        with draft.open("wb") as stream:
            stream.write(data)
            os.fsync(stream.fileno())
        draft.replace(self.path / name)


class Trail:
    def __init__(self, state_dir: Path, target: str, options: dict[str, Any], *, resume: bool) -> None:
        """Open a new audit with these `options`, or the last unfinished one with its own."""
        self.root = state_dir / "trails"
        self._target = Folder(self.root / target)
        audits = sorted(self._target.path.glob("audit-*/audit.json"))
        number = int(audits[-1].parent.name.removeprefix("audit-")) if audits else 0
        self.folder = Folder(self._target.path / f"audit-{number + (not resume):03}")
        self.options: dict[str, Any] = self.folder.read(
            "audit.json", {"format": FORMAT, **options, "finished": resume}
        )
        if self.options["format"] > FORMAT:
            raise CitewatchError(
                f"{self.folder.path} was written by a newer citewatch.", "Upgrade citewatch."
            )
        if self.options["finished"]:
            raise CitewatchError("This target has no unfinished audit to resume.", "Leave --resume out.")

    @property
    def rejected(self) -> list[str]:
        return list(self._target.read("rejected.json", []))

    def begin(self) -> None:
        self.folder.put("audit.json", json.dumps(self.options, indent=1).encode())

    def run(self, number: int) -> Folder:
        return Folder(self.folder.path / f"run-{number:02}")

    def reject(self, ids: list[str]) -> None:
        if ids:
            self._target.put("rejected.json", json.dumps(sorted({*self.rejected, *ids})).encode())

    def log(self, entry: dict[str, Any]) -> None:
        """Add an entry, unless a resumed audit has it already, and commit all that is new."""
        head = {
            "format": FORMAT,
            "audit": f"{self._target.path.name}/{self.folder.path.name}",
            "run": entry.get("run"),
        }
        file = self.root / "log.jsonl"
        text = file.read_text(encoding="utf-8") if file.exists() else ""
        if json.dumps(head)[:-1] + "," not in text:
            with file.open("a", encoding="utf-8") as stream:
                stream.write(("" if text[-1:] in ("", "\n") else "\n") + json.dumps(head | entry) + "\n")
        self.commit(f"{head['audit']}: " + (f"run {head['run']}" if head["run"] else "finished"))

    def finish(self, entry: dict[str, Any]) -> None:
        self.options["finished"] = True
        self.begin()
        self.log(entry)

    def commit(self, message: str) -> None:
        """Commit the trail. Without git, the files alone are the trail."""
        own = [word for setting in _OWN for word in ("-c", setting)]
        with contextlib.suppress(CitewatchError):
            if not (self.root / ".git").exists():
                run_git(self.root, "init", "--quiet")
            run_git(self.root, "--git-dir=.git", "add", "--all", "--force")
            run_git(self.root, "--git-dir=.git", *own, "commit", "--quiet", "-m", message)
