"""No git call runs a program that the vault's repository names."""

import json
import os
import time

import pytest

from tests.conftest import Folder, citing, posix_only, reviewer

pytestmark = posix_only("the programs are shell scripts")


@pytest.fixture
def marker(tmp_path):
    """A program that leaves a file, named `ran`, beside itself."""
    program = Folder(tmp_path).put("marker", f"#!/bin/sh\ntouch '{tmp_path}/ran'\ncat\n")
    program.chmod(0o755)
    return program


@pytest.fixture
def repository(pump, configure):
    configure(f"judge = 'none'\n{reviewer()}")
    pump.page("p", citing(lines="L5"))
    pump.page("q", citing())
    pump.commit_all()
    return pump


def touch(file):
    """Give a file a new time, as copying or syncing the vault would."""
    os.utime(file, (time.time() + 5,) * 2)


def use(vault, cli):
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(vault.root)}
    vault.page("new", citing(41))
    assert "quote-altered" in cli("hook", input=json.dumps(event)).out
    assert cli("audit", "--changed", "--vault", vault.root).code == 1
    cli("fix", "p", "--safe", "--vault", vault.root)
    cli("audit", "--strong", "q", "--vault", vault.root)
    assert "wiki/pages/p.md" in cli("commit", "--vault", vault.root).out
    return cli("commit", "--yes", "--vault", vault.root)


@pytest.mark.parametrize(
    ("key", "attribute", "committed"),
    [
        ("filter.x.clean", "filter=x", False),
        ("filter.x.process", "filter=x", False),
        ("filter.a=b.c.clean", "filter=a=b.c", False),
        ("gpg.program", "", False),
        ("diff.x.textconv", "diff=x", True),
        ("diff.x.command", "diff=x", True),
        ("diff.external", "", True),
        ("core.fsmonitor", "", True),
    ],
)
def test_a_program_in_the_settings_is_not_run(key, attribute, committed, repository, marker, cli):
    repository.put(".git/info/attributes", f"* {attribute}\n")
    repository.git("config", "include.path", "more")
    repository.git("config", "--file", ".git/more", key, str(marker))
    if not committed:
        repository.git("config", "commit.gpgSign", "true")
        repository.git("config", "filter.x.required", "true")
    touch(repository.root / "raw/pump.md")
    done = use(repository, cli)
    assert (done.code == 0, marker.with_name("ran").exists()) == (committed, False)
    assert committed or key in done.err


@pytest.mark.parametrize("hook", [".git/hooks/pre-commit", ".git/hooks/post-index-change", "own/commit-msg"])
def test_a_hook_runs_only_with_consent(hook, repository, marker, cli):
    repository.put(hook, marker.read_bytes()).chmod(0o755)
    if hook.startswith("own"):
        repository.git("config", "core.hooksPath", "own")
    assert hook in use(repository, cli).err
    assert not marker.with_name("ran").exists()
    assert cli("commit", "--yes", "--run-hooks", "--vault", repository.root).code == 0
    assert marker.with_name("ran").exists()


def test_a_filter_of_a_repository_within_the_vault_is_not_run(repository, marker, cli):
    inner = Folder(repository.root / "raw/inner")
    inner.put("a.txt", "Text.\n")
    inner.commit_all()
    repository.commit_all("with a submodule")
    inner.put(".git/info/attributes", "* filter=inner\n")
    inner.git("config", "filter.inner.clean", str(marker))
    touch(inner.root / "a.txt")
    assert use(repository, cli).code == 0
    assert not marker.with_name("ran").exists()


def test_a_partial_clone_fetches_nothing(repository, marker, cli):
    blob = repository.git("rev-parse", "HEAD:raw/pump.md").strip()
    (repository.root / f".git/objects/{blob[:2]}/{blob[2:]}").unlink()
    for key, value in {"url": ".", "promisor": "true", "uploadpack": f"{marker} </dev/null; false"}.items():
        repository.git("config", f"remote.origin.{key}", value)
    repository.put("raw/pump.md", "Changed.\n")
    cli("audit", "--changed", "--vault", repository.root)
    assert not marker.with_name("ran").exists()
