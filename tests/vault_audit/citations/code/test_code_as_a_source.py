"""Citations of code, in a real repository whose wiki is a folder of it."""

import pytest

from tests.conftest import Folder, codes, posix_only
from vault_audit.citations.code.symbols import definitions

GATE = """OPEN_SECONDS = 45_000


def open_gate(level):
    if level > 3:
        raise ValueError(f"The water stands at {level} metres")
    return wait(OPEN_SECONDS)


def close_gate():
    return winch.lower()
"""
PADDING = "import winch\n" + "\n" * 9


@pytest.fixture
def project(folder):
    folder.put("src/gate.py", GATE)
    folder.put("wiki/.obsidian/app.json", "{}")
    folder.commit_all()
    return folder


@pytest.fixture
def check(project, audit):
    def run(text=None):
        if text:
            project.put("wiki/gate.md", f"# Gate\n\n{text}\n")
        return audit(Folder(project.root / "wiki"), "gate", "--no-write")

    return run


@pytest.mark.parametrize(
    "text",
    [
        "`open_gate` (`src/gate.py:4-7`) waits for the gate.",
        "`open_gate` refuses high water `src/gate.py:5-6`.",
        "The gate is closed at `src/gate.py:10`, by the winch.",
        "It opens and closes (`src/gate.py:4`, `:10`, `11`).",
        "It opens (`gate.py:4-7`).",
        "It opens (`src\\gate.py:4:1`).",
        "It opens (`src/gate.py#L4-L7`).",
        "It is opened by [open_gate](../src/gate.py#L4-L7).",
        "It opens.[^1]\n\n[^1]: `src/gate.py:4-7`",
        "It stays open for 45 seconds (`src/gate.py:1`).",
        'It says "The water stands at N metres" (`src/gate.py:6`).',
    ],
)
def test_a_sound_citation_reaches_its_file(check, text):
    page = check(text)
    assert [one["source"] for one in page["citations"]] == ["../src/gate.py"]
    assert not [one for one in page["findings"] if one["severity"] != "info"]


@pytest.mark.parametrize(
    "text",
    [
        "The gate is in `src/gate.py`, and the pump was in `src/pump.py`.",
        "It listens on `localhost:3000`, `example.org:8080` and `127.0.0.1:80`, in `node:18`.",
        "Another project fails at `lib/router.rb:12`.",
        "It prints a place, e.g. `src/pump.py:42`.",
        "Write a citation as `src/foo.py:42`.",
        "```\nsrc/pump.py:3\n```",
    ],
)
def test_a_mention_is_no_citation(check, text):
    page = check(text)
    assert (page["citations"], page["findings"]) == ([], [])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("It pumps (`src/pump.py:3`).", "source-missing"),
        ("It opens (`src/gate.py:40-44`).", "range-outside-source"),
        ("It closes (`src/gate.py:10-44`).", "range-outside-source"),
        ("`lift_gate` (`src/gate.py:4`) opens it.", "symbol-missing"),
        ("`close_gate` (`src/gate.py:4-5`) shuts it.", "code-moved"),
        ("`close_gate` shuts it (`src/gate.py:4-5`).", "code-moved"),
        ("It is shut by [close_gate](../src/gate.py#L4).", "code-moved"),
        ("It stays open for 75 seconds (`src/gate.py:1`).", "figure-not-in-source"),
    ],
)
def test_a_fault_is_reported_once(check, text, code):
    assert [(one["code"], one["severity"]) for one in check(text)["findings"]] == [(code, "warning")]


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("`open_gate` (`src/gate.py:4-7`) waits.", "`open_gate` (`src/gate.py:14-17`) waits."),
        ("It waits in `open_gate`, at `src/gate.py:4`.", "It waits in `open_gate`, at `src/gate.py:14`."),
        (
            "`open_gate` ([gate.py:4](../src/gate.py#L4)) waits.",
            "`open_gate` ([gate.py:14](../src/gate.py#L14)) waits.",
        ),
    ],
)
def test_lines_follow_their_symbol_as_a_safe_fix(project, check, cli, old, new, committed):
    check(old)
    if committed:
        project.commit_all("page")
    project.put("src/gate.py", PADDING + GATE)
    cli("fix", "--all", "--safe", "--vault", project.root / "wiki")
    assert project.read("wiki/gate.md") == f"# Gate\n\n{new}\n"
    assert codes(check()) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_lines_with_no_symbol_follow_git_s_history_and_move_only_once(project, check, cli, newline):
    project.put("src/gate.py", GATE.replace("\n", newline))
    check("High water is refused (`src/gate.py:5-6`).\n\nThe winch is lowered (`src/gate.py:11`).")
    project.commit_all("page")
    project.put("src/gate.py", ("\n" * 6 + GATE).replace("\n", newline))
    project.commit_all("code")
    for _ in range(2):
        cli("fix", "--all", "--safe", "--vault", project.root / "wiki")
        assert "refused (`src/gate.py:11-12`).\n\nThe winch is lowered (`src/gate.py:17`)" in project.read(
            "wiki/gate.md"
        )


def test_a_move_is_not_safe_where_there_is_doubt(project, check):
    check("`close_gate` (`src/gate.py:10`) shuts it.\n\nHigh water is refused (`src/gate.py:4-7`).")
    project.commit_all("page")
    twice = (
        GATE.replace("close_gate()", "close_gate(fast)")
        + "\nclass Lock:\n    def close_gate(self):\n        pass\n"
    )
    project.put("src/gate.py", PADDING * 2 + twice.replace("level > 3", "level > 4"))
    assert [(one["code"], [fix["safe"] for fix in one["fixes"]]) for one in check()["findings"]] == [
        ("code-moved", [False])
    ] * 2


def test_a_file_that_moved_is_offered(project, check):
    [finding] = check("It opens (`lib/gate.py:4`).")["findings"]
    assert [(fix["title"], fix["safe"]) for fix in finding["fixes"]] == [("Cite src/gate.py", False)]


@pytest.mark.parametrize("path", ["src/keys.py", "wiki/keys.py", ".keys.py", "../keys.py"])
def test_what_is_ignored_hidden_or_outside_is_not_read(project, check, path):
    project.put(".gitignore", "keys.py\n")
    project.put(path, "PIN = 4711\n")
    page = check(f"The PIN is 1234 (`{path}:1`).\n\nSo it is.[^1]\n\n[^1]: `{path}` L1")
    assert "4711" not in str(page)
    assert path.startswith("wiki/") or not any(one["source"] for one in page["citations"])


@posix_only("needs symbolic links")
def test_a_link_does_not_lead_to_what_is_ignored_or_outside(project, check, tmp_path):
    project.put(".gitignore", "keys.py\n")
    for name, target in (
        ("a", project.put("keys.py", "PIN = 4711\n")),
        ("b", project.put("../k.py", "PIN = 4711\n")),
    ):
        (project.root / f"src/{name}.py").symlink_to(target)
    page = check("The PIN is 1234 (`src/a.py:1`).\n\nThe PIN is 1234 (`src/b.py:1`).")
    assert not any(one["source"] for one in page["citations"])


def test_a_block_quote_that_cites_code_as_it_goes_is_the_writer_s_own(check):
    text = "> The gate is at fault, as it reads the level once\n> (`src/gate.py:5`), so a flood is missed."
    assert codes(check(text)) == []
    assert codes(check("> The gate is never opened on a Sunday morning\n> (`src/gate.py:5`)")) == [
        "quote-not-found"
    ]


@pytest.mark.parametrize("flags", [(), ("--vault", "wiki"), ("--format", "json")])
def test_a_file_of_code_stands_for_the_pages_that_cite_it(project, cli, monkeypatch, flags):
    project.put("wiki/gate.md", "# Gate\n\n`close_gate` (`src/gate.py:10-11`) lowers the winch.\n")
    project.put("src/other.py", "X = 1\n")
    project.commit_all("wiki")
    project.put("src/gate.py", PADDING + GATE)
    project.put("src/other.py", "X = 2\n")
    monkeypatch.chdir(project.root)
    arguments = ("audit", "--judge", "none", "--no-write", *flags, "--files")
    assert "code-moved" in cli(*arguments, "src/gate.py").out
    assert "gate.md" not in cli(*arguments, "src/other.py").out


def test_a_submodule_is_a_source_and_its_absence_is_said_once(project, check, cli, tmp_path):
    winch = Folder(tmp_path / "winch")
    winch.put("drum.py", "TURNS = 240\n")
    winch.commit_all()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(winch.root), "vendor/winch")
    project.put("wiki/drum.md", "**Source:** `vendor/winch/`\n\nThe drum makes 420 turns.\n")
    assert codes(check("It makes 420 turns (`vendor/winch/drum.py:1`).")) == ["figure-not-in-source"]
    arguments = ("audit", "--all", "--judge", "none", "--no-write", "--vault", project.root / "wiki")
    assert "2 figure-not-in-source" in cli(*arguments).out
    for file in (project.root / "vendor/winch").iterdir():
        file.unlink()
    said = cli(*arguments).out
    assert said.count("git submodule update") == 1
    assert said.count("The submodule vendor/winch is not checked out.") == 1
    assert "vendor/winch is not" in cli("audit", "gate", *arguments[2:]).out
    assert "source-missing" not in said


@pytest.mark.parametrize(
    ("code", "span"),
    [
        ("export async function lift(\n  a: string,\n): Promise<void> {\n  go();\n}\nlift();", (1, 5)),
        ("class A {\n  private async lift(a: string): void {\n    go();\n  }\n}", (2, 4)),
        ("func (g *Gate) lift(a int) error {\n\treturn nil\n}", (1, 3)),
        ("pub(crate) fn lift<T>(a: T) {\n    go();\n}", (1, 3)),
        ("static int *lift(int a) {\n  return 0;\n}", (1, 3)),
        ("def self.lift(a)\n  go\nend\n\nlift 3", (1, 3)),
        ("const lift = (a) => {\n  return `\nx`;\n};", (1, 4)),
        ("if (lift(a)) {\n  lift(b);\n}\n// function lift", None),
    ],
)
def test_a_definition_is_known_by_its_shape(code, span):
    assert definitions("lift", code.split("\n")) == ([span] if span else [])
