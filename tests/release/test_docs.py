import re
import shlex
import shutil

import pytest

from docs.generate import generated
from tests.conftest import PROJECT
from vault_audit.core.reasons import Reason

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


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, PROJECT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_manual_names_every_reason_that_a_claim_can_have():
    text = (PROJECT / "docs/claims.md").read_text(encoding="utf-8")
    assert [reason for reason in Reason if f"`{reason}`" not in text] == [Reason.NO_CLAIM]
