"""Read and render the baseline: the findings that a vault's owner has accepted for now.

The file has a line for each page and each finding, sorted and without dates, so that git can merge it.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vault_adapter.vault.json_lines import FORMAT, entry_key, next_turn, parse_line, read_lines
from vault_adapter.vault.vault import Vault

BASELINE_FILE = ".citewatch-baseline.jsonl"


class Accepted(NamedTuple):
    code: str
    severity: str
    """Empty in a line of format 1."""
    times: int = 1
    """How often the page has this very finding. One more is a new one."""


@dataclass
class PageBaseline:
    fingerprint: str = ""
    findings: dict[str, Accepted] = field(default_factory=dict)
    """By id."""


@dataclass
class Baseline:
    pages: dict[str, PageBaseline] = field(default_factory=dict)
    withdrawn: set[str] = field(default_factory=set)
    """The key of each entry that was pruned or taken back."""

    def replaced_by(self, pages: Mapping[str, PageBaseline]) -> "Baseline":
        """Return a baseline of these pages, in which every other entry of this one is withdrawn."""
        withdrawn = set(self.withdrawn)
        for path, page in self.pages.items():
            kept = pages.get(path, PageBaseline()).findings
            for id_ in page.findings.keys() - kept.keys():
                withdrawn.add(entry_key(path, id_, next_turn(path, id_, self.withdrawn)))
        return Baseline(dict(pages), withdrawn)


def read_baseline(vault: Vault) -> Baseline:
    """The lines may come in any order, and more than once."""
    lines = [parse_line(line, BASELINE_FILE) for line in read_lines(vault, BASELINE_FILE)]
    baseline = Baseline(withdrawn={str(data["withdrawn"]) for data in lines if "withdrawn" in data})
    for data in lines:
        path, id_ = data.get("page"), data.get("id")
        if not isinstance(path, str):
            continue
        page = baseline.pages.setdefault(path, PageBaseline())
        if isinstance(data.get("fingerprint"), str):
            page.fingerprint = data["fingerprint"]
        if isinstance(id_, str) and entry_key(path, id_, data.get("turn", 0)) not in baseline.withdrawn:
            times = data["times"] if isinstance(data.get("times"), int) else 1
            entry = Accepted(str(data.get("code", "")), str(data.get("severity", "")), max(times, 1))
            # Where a merge has left two counts, one side has mended a copy, which is then no longer accepted.
            page.findings[id_] = min(entry, page.findings.get(id_, entry))
    return baseline


def render_baseline(baseline: Baseline) -> str:
    """Blank lines part the pages, so that changes to two neighbours do not conflict."""
    groups: list[list[dict[str, Any]]] = [[{"format": FORMAT, "generator": "citewatch"}]]
    groups[0] += [{"withdrawn": key} for key in sorted(baseline.withdrawn)]
    for path, page in sorted(baseline.pages.items()):
        groups.append([{"page": path, "fingerprint": page.fingerprint}])
        for id_, entry in sorted(page.findings.items()):
            line: dict[str, Any] = {"page": path, "id": id_, "code": entry.code}
            if entry.severity:
                line["severity"] = entry.severity
            if entry.times > 1:
                line["times"] = entry.times
            turn = next_turn(path, id_, baseline.withdrawn)
            if turn:
                line["turn"] = turn
            groups[-1].append(line)
    return "\n".join(
        "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in group) for group in groups
    )


def size_of(pages: Mapping[str, PageBaseline]) -> int:
    return sum(entry.times for page in pages.values() for entry in page.findings.values())
