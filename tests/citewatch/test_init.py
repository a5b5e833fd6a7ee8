import pytest

from tests.conftest import PUMP
from tests.terminal import converse
from vault_workflows.settings.schema import load_settings


def test_init_makes_a_wiki_of_a_vault_and_overwrites_nothing(folder, cli, configure, home):
    configure("# mine\n[budget]\ndaily_program_calls = 3\n")
    folder.put("wiki/Index.md", "My index.\n")
    folder.put(".obsidian/app.json", "{}")
    before = folder.snapshot()
    assert (
        cli("init", folder.root, "--judge", "none", "--budget", "2.5", "--link-style", "markdown").code == 0
    )
    vault, settings, after = folder.open(), load_settings(folder.root), folder.snapshot()
    assert (vault.is_wiki, vault.link_style.name, bool(vault.citation_rules)) == (True, "markdown", True)
    assert (before.items() <= after.items(), "wiki/index.md" in after) == (True, False)
    assert (settings.judge, settings.budget.daily_usd, settings.budget.daily_program_calls) == (
        "none",
        2.5,
        3,
    )
    assert "already" in cli("init", folder.root, "--judge", "local").out
    assert (folder.snapshot(), load_settings(folder.root)) == (after, settings)
    assert (folder.workspace(None).judge.name, load_settings(home).judge) == ("none", "local")


def test_init_asks_about_the_judge_the_budget_and_the_service(folder):
    shown = converse(["init", folder.root], {r"Judge .*: ": "claude", r"USD.*: ": "3", r"login\? ": "n"})
    assert (load_settings().judge, load_settings().budget.daily_usd) == ("claude", 3)
    assert "keyring set citewatch" in shown


def test_init_keeps_the_folders_of_a_wiki_that_has_its_own(folder, cli):
    folder.put("references/pump.md", PUMP)
    folder.put("concepts/p.md", "It moves 75 litres.^[pump.md]\n")
    before = folder.snapshot()
    said = cli("init", folder.root, "--yes").out
    assert ("Found 1 page and 1 source" in said, "1 warning" in said, "setup codex" in said) == (True,) * 3
    assert set(folder.snapshot()) - set(before) == {".citewatch.toml", ".gitignore"}
    assert (folder.open().is_wiki, folder.open().pages()) == (True, ["concepts/p.md"])


@pytest.mark.parametrize(("page", "in_git"), [("wiki/p.md", False), ("docs/p.md", True)])
def test_init_adds_no_folder_beside_a_projects_own_pages_and_says_what_it_would_find(
    page, in_git, folder, cli
):
    folder.put("src/main.py", "print(1)\n")
    folder.put(page, "The server starts in 40 seconds, says [[absent]] and [[gone]].\n")
    if in_git:
        folder.commit_all()
    before = folder.snapshot()
    said = cli("init", folder.root, "--yes").out
    assert set(folder.snapshot()) - set(before) == {".citewatch.toml", ".gitignore"}
    assert said.index("and 2 findings: it would have 2 warnings") < said.index("Added")
    assert "1 page: 2 warnings" in cli("audit", "--all", "--judge", "none", "--vault", folder.root).out


def test_init_leaves_plain_notes_plain_and_offers_the_programs_in_use(folder):
    for path in (".obsidian/app.json", "CLAUDE.md"):
        folder.put(path, "{}")
    answers = {r"a wiki\? ": "", r"Judge .*: ": "none", r"as you type.*\? ": "y", r"Claude Code is.*\? ": "y"}
    shown = converse(["init", folder.root], answers | {r"login\? ": "n"})
    added = {path for path in folder.snapshot() if not path.startswith(".obsidian/plugins/citewatch/")}
    assert added == {
        ".obsidian/app.json",
        "CLAUDE.md",
        ".claude/settings.json",
        ".claude/agents/citewatch-fact-checker.md",
        ".mcp.json",
    }
    assert ("switch on Citewatch" in shown, "setup cursor" in shown) == (True, True)


def test_doctor_gives_a_remedy_for_each_problem(wiki, cli, configure):
    configure(
        'judge = "claude"\n[local]\nmodel = "~/nowhere"\n[review]\nreviewer = "command"\ncommand = ["absent"]'
    )
    wiki.put(".citewatch.toml", 'disable = ["no-such-code"]')
    done = cli("doctor", "--vault", wiki.root, "--format", "json")
    problems = {
        check["name"]: check["remedy"] for check in done.json["checks"] if check["state"] == "problem"
    }
    assert (done.code, list(problems), all(problems.values())) == (
        1,
        ["vault", "model", "key", "reviewers"],
        True,
    )


@pytest.mark.model
def test_doctor_goes_on_past_broken_settings(wiki, cli, configure, monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert cli("doctor", "--vault", wiki.root).code == 0
    configure("judge = ")
    done = cli("doctor", "--vault", wiki.root)
    assert (done.code, "not valid TOML" in done.out, "watch limits" in done.out) == (1, True, True)
