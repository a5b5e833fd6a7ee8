"""What a new user is told to run must work as it is written."""

import re
import shlex

import pytest

from tests.conftest import PUMP, citing


def named(text):
    return [shlex.split(words) for words in re.findall(r"`citewatch ([^`]+)`", text)]


@pytest.fixture
def project(folder, monkeypatch):
    """A code base whose wiki has nothing to mark it as a vault."""
    folder.put("wiki/pump.md", citing(lines="L4"))
    folder.put("wiki/raw/pump.md", PUMP)
    folder.put("src/pump.py", "LITRES = 40\n")
    folder.commit_all()
    monkeypatch.chdir(folder.root)
    return folder


def test_with_no_vault_the_folder_of_pages_is_named(folder, cli, monkeypatch):
    folder.put("docs/pump.md", "# Pump\n")
    monkeypatch.chdir(folder.root)
    assert "`--vault docs`" in cli("audit", "--all").err
    monkeypatch.chdir(folder.root / "docs")
    assert "`--vault .`" in cli("status").err


def test_init_names_commands_that_find_the_vault(folder, cli, monkeypatch):
    folder.put("docs/pump.md", citing(litres=50))
    folder.put("docs/raw/pump.md", PUMP)
    monkeypatch.chdir(folder.root)
    *_, watch, audit, baseline = named(cli("init", "docs", "--no-wiki", "--judge", "none").out)
    assert watch == ["watch", "--vault", "docs"]
    assert "quote-altered" in cli(*audit).out
    assert cli(*baseline).code == 0


def test_the_file_that_init_adds_is_committed(project, cli):
    cli("init", "--yes")
    cli("commit", "--yes")
    assert ".citewatch.toml" in project.git("ls-files")
    project.put(".citewatch.toml", project.read(".citewatch.toml") + 'disable = ["broken-link"]\n')
    assert "nothing to commit" in cli("commit", "--yes").out


def test_fix_and_fetch_take_the_whole_vault_unless_they_would_not_ask(pump, web, cli, monkeypatch):
    pump.page("p", citing(lines="L4") + f"\nIt is blue.[^2]\n\n[^2]: {web.url}/pump\n")
    monkeypatch.chdir(pump.root)
    before = pump.snapshot()
    assert "quote-moved" in cli("fix").out
    assert "To get 1 source" in cli("fetch").out
    assert (cli("fix", "--safe").code, cli("fetch", "--yes").code) == (2, 2)
    assert (pump.snapshot(), web.asked) == (before, [])


def test_safe_fixes_of_a_vault_take_a_line_a_page(pump, cli):
    pump.page("p", citing(lines="L4"))
    arguments = ("fix", "--all", "--safe", "--vault", pump.root)
    assert "+[^1]: raw/pump.md §Pump L3" in cli(*arguments, "--diff").out
    assert cli(*arguments).out.splitlines()[0] == "wiki/pages/p.md: 1 quote-moved"


def test_a_missing_source_is_named_though_false_claims_fill_the_list(pump, cli):
    for number in range(10):
        pump.page(f"p{number}", citing(litres=50 + number))
    pump.page("kiln", "The kiln is hot.[^1]\n\n[^1]: raw/kiln.pdf p.2\n")
    said = cli("audit", "--all", "--judge", "none", "--vault", pump.root).out
    assert "Missing sources (1)" in said
    assert "  raw/kiln.pdf: 1 citation\n" in said


def test_a_judge_of_your_own_with_no_program_says_what_to_write_and_where(pump, cli, home):
    remedy = f'Put `command = ["my-judge"]` under [program] in {home / "config.toml"}.'
    assert remedy in cli("init", pump.root, "--judge", "command").out
    assert remedy in cli("doctor", "--vault", pump.root).out


def test_a_sample_with_no_flag_does_not_call_the_vault_faultless(pump, cli):
    for number in range(4):
        pump.page(f"p{number}", citing())
    said = cli("audit", "--all", "--sample", "2", "--judge", "none", "--vault", pump.root).out
    assert "Unbacked: none of those drawn, and so 0% to " in said
