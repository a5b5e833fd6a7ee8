import re
import shlex
import shutil

import pytest

from docs.generate import generated
from tests.conftest import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def sessions(page):
    """Each command of a page's console blocks, with the lines that are shown under it."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    return [entry.splitlines() for block in blocks for entry in re.split(r"^\$ ", block, flags=re.M)[1:]]


def test_the_generated_references_are_current():
    assert [file.name for file, text in generated().items() if file.read_text(encoding="utf-8") != text] == []


@pytest.mark.model
@pytest.mark.parametrize("page", list(filter(sessions, PAGES)), ids=lambda page: page.name)
def test_the_commands_that_are_shown_run_in_the_example_vault_and_print_what_is_shown(
    page, example, cli, monkeypatch
):
    if "annual-report.md" in page.read_text(encoding="utf-8"):
        shutil.copy(PROJECT / "examples/annual-report.md", example.root)
    example.commit_all()
    monkeypatch.chdir(example.root)
    for command, *shown in sessions(page):
        done = cli(*shlex.split(command, comments=True)[1:])
        assert done.code in (0, 1), f"{command}: {done.err}"
        assert [line for line in shown if line != "…" and line not in done.out] == [], done.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    assert [
        link for link in re.findall(r"\]\(([\w./-]+)[#)]", prose) if not (page.parent / link).exists()
    ] == []
