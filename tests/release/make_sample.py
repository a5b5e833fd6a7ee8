"""Make this version's sample of stored state, by using each feature that stores something.

    python -m tests.release.make_sample

Run it on the final code of a release. Once that is out, its folder is never made again.
"""

import asyncio
import json
import os
import shlex
import shutil
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from mcp import Client
from mcp.types import Implementation

from citewatch.cli.main import group
from citewatch.mcp_server import make_server
from daemon.queue.jobs import Origin
from daemon.queue.shared_state import SharedState
from tests.conftest import NO_MODEL, PUMP, SCHEMA, Folder, citing
from tests.loopback_web import LoopbackWeb, answer
from tests.scripted_claude import ScriptedClaude
from tests.scripted_judge import SEAL, JudgeProgram, judging
from tests.vault_workflows.deep.test_panel import panel
from vault_audit.veracity.panel import Reviewer, debate_judge
from vault_workflows.state.paths import fetched_dir, state_dir, vault_dir
from vault_workflows.state.version import VERSION

SETTINGS = f"""\
judge = "none"

{NO_MODEL}
[program]
command = ["my-judge"]

[review]
command = ["echo", "[]"]

[search]
embeddings = false

[confidence]
stale_days = 36500
trusted_authors = ["owner"]
"""
HOSE = "The hose is 12 metres long."


def use(vault, *words, stdin=None):
    done = CliRunner().invoke(group, [*words, "--vault", str(vault.root)], stdin, catch_exceptions=False)
    assert done.exit_code in (0, 1), done.output


def silence_findings(vault):
    vault.page("accepted", citing(43))
    vault.page("withdrawn", citing(45))
    use(vault, "baseline", "--yes")
    use(vault, "baseline", "--undo", "withdrawn", "quote-altered")
    use(vault, "dismiss", "withdrawn", "quote-altered", "--reason", "By mistake.")
    use(vault, "dismiss", "withdrawn", "quote-altered", "--undo")
    vault.page("dismissed", citing(42))
    use(vault, "dismiss", "dismissed", "quote-altered", "--reason", "A misprint.")


def change_pages(vault):
    vault.page("stamped", citing(41))
    use(vault, "audit", "stamped", "--reviewer", "command")
    vault.page("marked", f"---\ntags: [pump]\nupdated: 2026-12-26\n---\n# Pump\n\n{citing()}")
    use(vault, "mark-verified", "marked", "--verifier", "owner")
    vault.page("fixed", citing(lines="L1"))
    use(vault, "fix", "fixed", "--safe")
    vault.page("mine", "Our pump moves 35 litres a minute.^[raw/pump.md] <!-- mine -->\n")
    use(vault, "audit", "mine")


async def judge_as_an_assistant(vault):
    vault.page("p", "The seal is good for 900 hours of work.^[raw/pump.md]\n")
    name = Implementation(name="helper", version="1")
    async with Client(make_server(vault.root, "none"), client_info=name) as client:
        (claim,) = (await client.call_tool("claims_to_judge", {"slug": "p"})).structured_content["claims"]
        verdict = {"id": claim["id"], "verdict": "supported", "passage": SEAL}
        await client.call_tool("submit_verdicts", {"verdicts": [verdict]})


def ask_a_program(vault, folder):
    """It is named without its folder, since its answers are kept under its command."""
    folder.mkdir()
    program = JudgeProgram(folder)
    script = folder / "my-judge"
    command = tomllib.loads(program.settings)["program"]["command"]
    script.write_text(f"#!/bin/sh\nexec {shlex.join(command)}\n")
    script.chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    vault.page("answered", "The seal wears slowly.^[raw/pump.md]\n")
    program.answer("contradicted", unsupported_words=["slowly"], corrected=SEAL)
    use(vault, "audit", "answered", "--judge", "command")


def fetch_sources(vault, settings):
    with closing(LoopbackWeb()) as web:
        settings.write_text(f"{SETTINGS}\n{web.config}archive = false\n")
        text = (
            f"<h1>Hose</h1><p>{HOSE}</p>" + "<p>It is kept on a reel in the shed, out of the frost.</p>" * 12
        )
        vault.page("fetched", f'{HOSE}[^1]\n\n[^1]: {web.serve("/hose", text)} — "{HOSE}"\n')
        vault.page("gone", f"{HOSE}[^1]\n\n[^1]: {web.serve('/gone', answer(410))}\n")
        use(vault, "fetch", "fetched", "gone", "--yes")
        vault.page("report", f'{HOSE}[^1]\n\n[^1]: {web.serve("/reel", text)} — "{HOSE}"\n')
        use(vault, "audit", "report", "--fetch")
    settings.write_text(SETTINGS)


def ask_claude(vault):
    with closing(ScriptedClaude()) as claude:
        os.environ.update(claude.env)
        claude.respond = judging()
        vault.page("paid", "The seal is durable.^[raw/pump.md]\n")
        use(vault, "audit", "paid", "--judge", "claude")
        vault.page("sums", "The pump moves 50 litres a minute.\n")
        use(vault, "facts", "sums")
        claude.respond = panel
        waves = {"A": [Reviewer("A", "numbers", "Figures.")], "B": [debate_judge()]}
        with mock.patch("vault_audit.veracity.panel._panel", lambda: ([list(waves)], waves)):
            use(vault, "veracity", "sums", "--runs", "1", "--judge", "claude", "--budget", "1")
        vault.page("batched", "The pump is strong.^[raw/pump.md]\n")
        use(vault, "sweep", "--batch", "--judge", "claude")
        assert not claude.faults, claude.faults[0]


def leave_work_waiting(vault):
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(vault.root)}
    use(vault, "hook", stdin=json.dumps(prompt))
    with closing(SharedState(vault.root)) as shared:
        shared.jobs.add(["wiki/pages/stamped.md"], Origin.EDIT, now=1, due=1)


def keep(vault, sample):
    """Reports are left out, since they are made again. Databases are kept as SQL."""
    shutil.rmtree(sample, ignore_errors=True)
    left_out = shutil.ignore_patterns("audit-*.md", "log.md", ".git*")
    shutil.copytree(vault.root, sample / "vault", ignore=left_out)
    shutil.copytree(vault_dir(vault.root) / "trails", sample / "trails", ignore=left_out)
    shutil.copytree(fetched_dir(vault.root), sample / "fetched")
    (sample / "config.toml").write_text(SETTINGS)
    for file in (state_dir() / "ledger.sqlite", *vault_dir(vault.root).glob("*.sqlite")):
        with closing(sqlite3.connect(file)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            lines = [*database.iterdump(), f"PRAGMA user_version = {version};\n"]
        (sample / f"{file.stem}.sql").write_text("\n".join(lines), encoding="utf-8")


def main(scratch):
    os.environ["CITEWATCH_HOME"] = str(scratch / "home")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
    settings = Folder(scratch / "home").put("config.toml", SETTINGS)
    vault = Folder(scratch / "vault")
    vault.put("SCHEMA.md", SCHEMA)
    vault.put("raw/pump.md", PUMP)
    silence_findings(vault)
    change_pages(vault)
    asyncio.run(judge_as_an_assistant(vault))
    ask_a_program(vault, scratch / "judge")
    fetch_sources(vault, settings)
    ask_claude(vault)
    leave_work_waiting(vault)
    keep(vault, Path(__file__).with_name(f"v{VERSION}"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
