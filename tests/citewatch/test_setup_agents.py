import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewatch.setup.agents import AGENTS
from citewatch.setup.fact_checker import IN_PLUGIN
from citewatch.setup.json_splice import splice_json
from tests.conftest import COMMAND, PROJECT, citing, posix_only

THEIRS = {"matcher": "Write", "hooks": [{"type": "command", "command": "prettier --write é"}]}


@pytest.mark.parametrize("target", AGENTS)
def test_install_twice_print_and_remove(target, pump, cli):
    before = pump.snapshot()
    assert "citewatch hook" in cli("setup", target, "--print", "--vault", pump.root).out
    assert pump.snapshot() == before
    assert "Added the hooks" in cli("setup", target, "--vault", pump.root).out
    after = pump.snapshot()
    agent = AGENTS[target]
    assert set(after) - set(before) == {agent.hooks_file, agent.servers_file, agent.fact_checker.file}
    assert "set up already" in cli("setup", target, "--vault", pump.root).out
    assert pump.snapshot() == after
    assert "Removed the MCP server" in cli("setup", target, "--remove", "--vault", pump.root).out
    assert pump.snapshot() == before


def test_each_agent_gets_its_documented_form(pump, cli):
    for target in AGENTS:
        cli("setup", target, "--vault", pump.root)
    server = {"command": "citewatch", "args": ["mcp"]}
    hook = {"type": "command", "command": "citewatch hook", "timeout": 60}
    claude, codex, gemini, cursor = (json.loads(pump.read(each.hooks_file)) for each in AGENTS.values())
    assert claude["hooks"]["PostToolUse"] == [{"matcher": "Edit|Write|MultiEdit", "hooks": [hook]}]
    assert list(claude["hooks"]) == list(codex["hooks"]) == ["UserPromptSubmit", "PostToolUse", "Stop"]
    assert gemini["hooks"]["AfterAgent"] == [
        {"hooks": [hook | {"command": "citewatch hook; exit 0", "timeout": 60_000}]}
    ]
    assert codex["hooks"]["Stop"][0]["hooks"][0]["commandWindows"] == "citewatch hook"
    assert (cursor["version"], cursor["hooks"]["stop"]) == (1, [{"command": hook["command"], "timeout": 60}])
    assert json.loads(pump.read(".mcp.json"))["mcpServers"] == gemini["mcpServers"] == {"citewatch": server}
    assert tomllib.loads(pump.read(".codex/config.toml")) == {"mcp_servers": {"citewatch": server}}


@pytest.mark.parametrize(
    ("indent", "line_end", "codec"), [(2, "\n", "utf-8"), (4, "\r\n", "utf-8-sig"), ("\t", "\r\n", "utf-16")]
)
def test_all_else_in_a_file_stays(indent, line_end, codec, pump, cli):
    data = {"model": "theirs", "hooks": {"PostToolUse": [THEIRS]}, "env": {}}
    text = json.dumps(data, indent=indent, ensure_ascii=False) + "\n"
    file = pump.put(".claude/settings.json", text.replace("\n", line_end).encode(codec))
    toml = pump.put(
        ".codex/config.toml",
        f"# Mine{line_end}[mcp_servers.a]{line_end}command = 'é'{line_end}".encode(codec),
    )
    before = pump.snapshot()
    for target in ("claude-code", "codex"):
        cli("setup", target, "--vault", pump.root)
    assert [len(entries) for entries in json.loads(file.read_bytes())["hooks"].values()] == [2, 1, 1]
    assert list(tomllib.loads(toml.read_bytes().decode(codec))["mcp_servers"]) == ["a", "citewatch"]
    for target in ("claude-code", "codex"):
        cli("setup", target, "--remove", "--vault", pump.root)
    assert pump.snapshot() == before


def test_a_command_that_the_owner_has_adjusted_is_kept_and_can_be_removed_from_a_shared_group(pump, cli):
    ours = {"type": "command", "command": '"/my tools/citewatch" hook --vault .'}
    pump.put(".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [*THEIRS["hooks"], ours]}]}}))
    cli("setup", "claude-code", "--vault", pump.root)
    assert len(json.loads(pump.read(".claude/settings.json"))["hooks"]["Stop"]) == 1
    cli("setup", "claude-code", "--remove", "--vault", pump.root)
    assert json.loads(pump.read(".claude/settings.json")) == {"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}}


@pytest.mark.parametrize(
    ("target", "name", "text"),
    [
        ("claude-code", ".mcp.json", '{"mcpServers": {},}'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": 1}}'),
        ("claude-code", ".claude/settings.json", '{"env": 1, "env": 2}'),
        ("gemini", ".gemini/settings.json", '{\n// mine\n"a": 1}'),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": []}'),
        ("cursor", ".cursor/hooks.json", "[]"),
        ("codex", ".codex/config.toml", "model = "),
    ],
)
def test_a_file_that_cannot_be_parsed_is_left_alone_and_so_is_the_other(target, name, text, pump, cli):
    pump.put(name, text)
    before = pump.snapshot()
    done = cli("setup", target, "--vault", pump.root)
    assert (done.code, name in done.err, "--print" in done.err, pump.snapshot()) == (2, True, True, before)


@posix_only("making a link needs a privilege")
def test_a_link_out_of_the_vault_is_not_written_through(pump, cli):
    outside = pump.put("../theirs.json", "{}")
    (pump.root / ".mcp.json").symlink_to(outside)
    assert (cli("setup", "claude-code", "--vault", pump.root).code, outside.read_text()) == (2, "{}")


@posix_only("runs the command in sh")
@pytest.mark.parametrize(
    ("target", "as_cursor_does"),
    [*((name, False) for name in AGENTS), ("cursor", True), ("claude-code", True)],
)
def test_the_installed_command_gets_its_event(target, as_cursor_does, pump):
    edit = {"file_path": str(pump.page("p", citing(90)))}
    event = json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": edit})
    line = AGENTS[target].command
    if as_cursor_does:
        line, event = f"{line} <<'CURSOR_HOOK_EOF'\n{event}\nCURSOR_HOOK_EOF", ""
    env = os.environ | {"PATH": f"{Path(COMMAND[0]).parent}:{os.defpath}"}
    done = subprocess.run(line, shell=True, env=env, input=event, capture_output=True, text=True)
    assert (done.returncode, "quote-altered" in done.stdout) == (0, True)


@pytest.mark.parametrize("target", ["cursor", "claude-code", "codex"])
def test_setup_replaces_the_commands_that_it_wrote_before(target, pump, cli):
    cli("setup", target, "--vault", pump.root)
    name = AGENTS[target].hooks_file
    current = pump.read(name)
    old = re.sub(r',\s*"commandWindows": "citewatch hook"', "", current)
    pump.put(name, old.replace('"citewatch hook"', '"citewatch hook; exit 0"'))
    assert f"citewatch setup {target}" in cli("doctor", "--vault", pump.root).out
    assert "Updated the hooks" in cli("setup", target, "--vault", pump.root).out
    assert pump.read(name) == current


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.docs.command = "docs"\nmodel = "x"\nsandbox_mode = "read-only"\n',
        '[mcp_servers.a]\ncommand = "a"\n\n# On b.\n[profiles.b]\nx = 1\n\n[mcp_servers.c]\nurl = "c"\n',
        'mcp_servers = { docs = { command = "docs" } }  # Inline.\nwhen = 2020-01-01\n',
        '[mcp_servers]\ndocs = { command = "docs" }\n\n\n# The end.\n',
        "# Only a comment.\n",
    ],
)
def test_the_owners_toml_means_the_same_after_setup_and_after_its_removal(text, pump, cli):
    name = ".codex/config.toml"
    pump.put(name, text)
    assert cli("setup", "codex", "--vault", pump.root).code == 0
    wanted = tomllib.loads(text)
    wanted.setdefault("mcp_servers", {})["citewatch"] = AGENTS["codex"].server()
    assert tomllib.loads(pump.read(name)) == wanted
    later = '\n# Needed for the audit.\n[profiles.later]\nmodel = "y"\n'
    pump.put(name, pump.read(name) + later)
    assert cli("setup", "codex", "--remove", "--vault", pump.root).code == 0
    # An inline table is the one place where spaces may move.
    assert pump.read(name).replace(" ", "") == (text + later).replace(" ", "")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[mcp_servers.citewatch]\ncommand = "citewatch"\nsandbox_mode = "read-only"\n', "`sandbox_mode`"),
        (
            'note = """\n[mcp_servers.citewatch]\nMine.\n[x]\n"""\n'
            '[mcp_servers.citewatch]\ncommand = "citewatch"\n# Mine.\n',
            "more than citewatch's own",
        ),
    ],
)
def test_a_removal_that_would_take_more_with_it_is_refused(text, cause, pump, cli):
    cli("setup", "codex", "--vault", pump.root)
    pump.put(".codex/config.toml", text)
    before = pump.snapshot()
    done = cli("setup", "codex", "--remove", "--vault", pump.root)
    assert (done.code, cause in done.err, pump.snapshot()) == (2, True, before)


@pytest.mark.parametrize(
    "text",
    [
        '{"a":[1,2],"hooks":{"Stop":[{"hooks":[{"command":"x"}]}]},"n":1.10000000000000000001e400}',
        '{\n    "allow": ["a", "\\u00e9 é"],\n\n    "hooks": {\n        "Stop": [{"command": "x"}]\n    }\n}',
    ],
)
def test_json_keeps_its_own_layout_and_spelling(text, pump, cli):
    pump.put(".gemini/settings.json", text)
    cli("setup", "gemini", "--vault", pump.root)
    added = pump.read(".gemini/settings.json")
    rest = iter(added)
    assert all(letter in rest for letter in text) and "AfterAgent" in json.loads(added)["hooks"]
    cli("setup", "gemini", "--remove", "--vault", pump.root)
    assert pump.read(".gemini/settings.json") == text


VALUES = st.recursive(
    st.integers() | st.text(max_size=3) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from('ab:"'), inner),
)


@given(VALUES, VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_spliced_json_has_the_new_value(old, new, indent):
    assert repr(json.loads(splice_json(json.dumps(old, indent=indent), new))) == repr(new)


def test_a_subagent_that_the_owner_has_changed_is_neither_replaced_nor_removed(pump, cli):
    file = AGENTS["claude-code"].fact_checker.file
    pump.put(file, "Mine.")
    for flags in ((), ("--remove",)):
        cli("setup", "claude-code", "--vault", pump.root, *flags)
        assert pump.read(file) == "Mine."


def test_the_claude_code_plugin_has_what_setup_writes_and_its_skills_example_passes(example):
    import citewatch

    def read(path):
        return json.loads((PROJECT / path).read_text(encoding="utf-8"))

    (listed,) = read(".claude-plugin/marketplace.json")["plugins"]
    folder = listed["source"]
    assert read(f"{folder}/.claude-plugin/plugin.json")["name"] == listed["name"]
    assert read(f"{folder}/hooks/hooks.json") == {"hooks": AGENTS["claude-code"].hooks()}
    assert read(f"{folder}/.mcp.json") == {"mcpServers": {"citewatch": AGENTS["claude-code"].server()}}
    assert (PROJECT / IN_PLUGIN.file).read_text(encoding="utf-8") == IN_PLUGIN.text
    skill = (PROJECT / folder / "skills/citing/SKILL.md").read_text(encoding="utf-8")
    example.page("skill", skill.split("```")[1].removeprefix("markdown\n"))
    page = citewatch.audit_page(example.root, "skill", judge="none")
    assert (page["result"], page["findings"]) == ("clean", [])
