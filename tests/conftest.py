"""Real folders, and the command run in this process or in its own."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub.constants  # noqa: F401 - fixes the model cache before any test moves HOME
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from vault_audit.judges.local.models import has_runtime

pytest_plugins = ["tests.loopback_web", "tests.running", "tests.scripted_claude"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

PROJECT = Path(__file__).parent.parent
COMMAND = [str(Path(sys.executable).with_name("citewatch"))]
SCHEMA = "# Wiki Schema\n\n- **link_style:** obsidian\n\n## Citations\nCite every claim.\n"
NO_MODEL = "[local]\ndownload = false\nmodel = 'absent/model'\n"
"""Settings under which there is no local model to stand in for another judge."""
PUMP = "# Pump\n\nThe pump moves 40 litres a minute.\nIt must not run dry.\nThe seal lasts for 900 hours.\n"


ON_WINDOWS = sys.platform == "win32"
UNDER_WINE = ON_WINDOWS and "WINEPREFIX" in os.environ


def posix_only(reason):
    return pytest.mark.skipif(ON_WINDOWS, reason=reason)


def reviewer(answer="[]"):
    """The settings for a reviewer program that gives this answer, on any system."""
    command = [sys.executable, "-S", "-c", f"print({answer!r})"]
    return f"[review]\nreviewer = 'command'\ncommand = {json.dumps(command)}\n"


def citing(litres=40, lines="L3"):
    """A page that quotes raw/pump.md, rightly unless told otherwise."""
    quote = f"The pump moves {litres} litres a minute"
    return f'The pump moves 40 litres a minute.[^1]\n\n[^1]: raw/pump.md §Pump {lines} — "{quote}"\n'


def codes(page):
    return [finding["code"] for finding in page["findings"]]


def verdicts(page):
    return [citation["verdict"] for citation in page["citations"]]


@dataclass
class Folder:
    root: Path

    def put(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def page(self, slug, content):
        return self.put(f"wiki/pages/{slug}.md", content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def snapshot(self):
        """Every file's bytes, by path."""
        files = (file for file in self.root.rglob("*") if file.is_file() and ".git" not in file.parts)
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}

    def reports(self):
        return sorted(file.name for file in self.root.rglob("audit-*.md"))

    def report(self, slug):
        """A page's report, or "" while it has none."""
        try:
            return "".join(file.read_text("utf-8") for file in self.root.rglob(f"audit-{slug}-????-??-??.md"))
        except (FileNotFoundError, PermissionError):
            return ""

    def git(self, *arguments):
        if not shutil.which("git"):
            pytest.skip("needs git")
        return subprocess.run(
            ["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit_all(self, subject="first"):
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", subject)

    def open(self):
        from vault_adapter.vault.vault import Vault

        return Vault(self.root)

    def view(self):
        from vault_adapter.sources.cache import Sources
        from vault_adapter.tracking.tracked_vault import TrackedVault

        vault = self.open()
        return TrackedVault(vault, Sources(vault))

    def workspace(self, judge="none", **options):
        from vault_workflows.workspace.workspace import open_workspace

        return open_workspace(self.root, judge=judge, **options)


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request):
    """CITEWATCH_HOME, so that no test sees the user's own settings, state or key."""
    if request.node.get_closest_marker("model") and not has_runtime():
        pytest.skip("onnxruntime has no build for this Python")
    if not request.node.get_closest_marker("live"):
        monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
        monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("CITEWATCH_HOME", str(folder))
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setenv("CITEWATCH_TRACEBACK", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Owner")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "owner@example.org")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return folder


@pytest.fixture
def configure(home):
    """Write the user's config.toml."""
    return lambda text: (home / "config.toml").write_text(text, encoding="utf-8")


@pytest.fixture
def program(tmp_path, configure):
    """Set up the judge `command` as a program that passes every claim, until it is told otherwise."""
    from tests.scripted_judge import JudgeProgram

    (tmp_path / "judge").mkdir()
    program = JudgeProgram(tmp_path / "judge")
    configure(NO_MODEL + program.settings)
    return program


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Install a stand-in for a program such as codex. What each run is given is kept."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    for name in ("CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path))

    def install(name, body="print('[]')"):
        record = folder / f"{name}.jsonl"
        record.touch()
        (folder / name).write_text(
            f"#!{sys.executable}\nimport json, os, subprocess, sys, time\n"
            "if sys.argv[1:2] == ['features']: sys.exit(print('shell_tool true'))\n"
            "if sys.argv[1:2] == ['login']: "
            "sys.exit(os.path.exists(sys.argv[0] + '.out') and 'Not logged in')\n"
            "seen = dict(argv=sys.argv[1:], stdin=sys.stdin.read(), env=dict(os.environ), "
            "files=os.listdir())\n"
            f"print(json.dumps(seen), file=open({str(record)!r}, 'a'), flush=True)\n{body}\n"
        )
        (folder / name).chmod(0o755)
        # On Windows, npm installs such a wrapper for each program.
        (folder / f"{name}.cmd").write_text(f'@"{sys.executable}" -X utf8 "%~dp0{name}" %*\n')
        return lambda: [json.loads(line) for line in record.read_text().splitlines()]

    return install


@pytest.fixture
def folder(tmp_path):
    """An empty vault."""
    (tmp_path / "vault").mkdir()
    return Folder(tmp_path / "vault")


@pytest.fixture
def wiki(folder):
    """A wiki in the convention, with no pages yet."""
    folder.put("SCHEMA.md", SCHEMA)
    (folder.root / "wiki/pages").mkdir(parents=True)
    (folder.root / "raw").mkdir()
    return folder


@pytest.fixture
def pump(wiki):
    """A wiki with one source, raw/pump.md."""
    wiki.put("raw/pump.md", PUMP)
    return wiki


@pytest.fixture
def audit(cli):
    """Audit one page, and give its entry of the JSON."""

    def invoke(vault, slug, *flags, judge="none"):
        done = cli("audit", slug, "--vault", vault.root, "--judge", judge, "--format", "json", *flags)
        assert done.code in (0, 1), done.err
        return done.json["pages"][0]

    return invoke


@pytest.fixture
def example(tmp_path):
    """A copy of the example vault."""
    return Folder(Path(shutil.copytree(PROJECT / "examples/vault", tmp_path / "example")))


@pytest.fixture
def cli():
    """Run a command in this process."""

    def invoke(*arguments, input=None):
        from citewatch.cli.main import group

        result = CliRunner().invoke(group, [str(a) for a in arguments], input=input, catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return invoke


@pytest.fixture
def run():
    """Run the installed command in a process of its own."""

    def invoke(*arguments, **options):
        options = {
            "timeout": 300,
            "encoding": "utf-8",
            **({} if "input" in options else {"stdin": subprocess.DEVNULL}),
            **options,
        }
        done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
        # A crash exits 1, as an audit that finds errors does.
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    return invoke
