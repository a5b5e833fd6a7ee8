"""A report that is in no vault, from its first audit to a commit, by the commands that citewatch names."""

import re
import shlex
import socket

import pytest

from tests.terminal import converse

PAGE = "<html><p>The deck carries 340 walkers a day.</p><p>The toll is 20 pence for each walker.</p></html>"


@pytest.fixture
def report(folder, web, monkeypatch):
    url = web.serve("/bridge", PAGE)
    monkeypatch.chdir(folder.root)
    return folder.put(
        "my report.md",
        "# Fens\n\nThe deck carries 430 walkers a day.[1] The toll is 50 pence for each walker.[2] "
        f"The shop sells maps.[3]\n\n## Sources\n\n[1] Bridge, {url}\n[2] Toll, {url}?utm_source=chat\n"
        f"[3] Shop, {web.url}/shop\n",
    )


def named(text):
    """The arguments of each command that a text names."""
    return [shlex.split(words) for words in re.findall(r"`citewatch ([^`]+)`", text)]


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_the_error_for_a_file_in_no_vault_names_a_command_that_works(report, cli):
    refused = cli("audit", report.name)
    assert refused.code == 2
    assert "3 warnings" in cli(*named(refused.err)[0], "--judge", "none").out


def test_a_copy_is_fetched_once_and_is_called_by_its_url(report, web, cli):
    said = cli("audit", report.name, "--fetch", "--judge", "none").out
    assert [path for path, *_ in web.asked].count("/bridge") == 1
    assert said.count("may have changed") == 1
    assert f"({web.url}/bridge L1)" in said
    assert re.findall(r"^  citewatch (\w+) .my report", said, re.M) == ["evidence", "fix", "sources"]
    evidence = cli("evidence", report.name, "--judge", "none").out
    assert f"{web.url}/bridge L1" in evidence
    assert "fetched" not in said + evidence
    assert "no passage was found" not in evidence
    listed = cli("sources", report.name).out
    assert "2 works cited" in listed
    assert "Of 3 claims, 1 unchecked for want of a source." in listed


def test_it_is_mended_taken_back_and_committed_and_nothing_is_put_beside_it(report, folder, cli):
    folder.commit_all()
    before = folder.snapshot()
    cli("audit", report.name, "--fetch", "--judge", "none")
    fix = ["fix", report.name, "--judge", "none"]
    said = converse(fix, {r"\[q\]uit: ": ["y", "q"]})
    assert folder.snapshot() == {report.name: before[report.name].replace(b"430", b"340")}
    assert "\x1b[7m340\x1b[0m" in said
    [undo] = named(said)
    assert cli(*undo).code == 0
    assert folder.snapshot() == before
    converse(fix, {r"\[q\]uit: ": ["y", "q"]})
    assert cli("commit", "--yes", *undo[1:]).code == 0
    assert folder.git("status", "--short") == ""
    assert "340 walkers" in folder.git("show", f"HEAD:{report.name}")


@pytest.mark.parametrize(("hosts", "offline"), [(1, False), (3, True)])
def test_why_nothing_answered_is_said_once(folder, web, cli, waits, hosts, offline):
    ports = set()
    while len(ports) < hosts:
        ports.add(closed_port())
    urls = [f"http://127.0.0.1:{port}/{name}" for port in ports for name in "ab"]
    claims = "".join(f"The deck is wide.[^{at}]\n\n[^{at}]: {url}\n\n" for at, url in enumerate(urls))
    said = cli("audit", folder.put("report.md", claims), "--fetch", "--judge", "none").err
    assert len(re.findall(r"127\.0\.0\.1:\d+ could not be reached: \w", said)) == 1
    assert "robots.txt" not in said
    assert ("may be offline" in said) == offline
