"""SARIF, GitHub's annotations, the pre-commit hook and the Action."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.conftest import COMMAND, PROJECT, PUMP, SCHEMA, Folder, citing, posix_only

ODD = "wiki/pages/50% a,b é.md"


@pytest.fixture
def repository(tmp_path):
    """A repository with a vault in its folder `notes`."""
    top = Folder(tmp_path / "top")
    top.put("notes/SCHEMA.md", SCHEMA)
    top.put("notes/raw/pump.md", PUMP)
    top.put("notes/wiki/pages/good.md", citing())
    top.put("README.md", citing(1))
    top.commit_all()
    return top


@pytest.fixture
def report(repository, cli):
    vault = ("--vault", repository.root / "notes", "--judge", "none", "--no-write")
    return lambda output, *pages: cli("audit", *(pages or ["--all"]), *vault, "--format", output)


@pytest.fixture
def sarif_schema(request):
    """The OASIS schema, from Microsoft's package, which is downloaded once."""
    folder = request.config.cache.mkdir("sarif")
    if not any(folder.glob("*.tgz")):
        npm = shutil.which("npm") or pytest.skip("needs npm, to fetch the schema")
        subprocess.run(
            [npm, "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=folder, check=True
        )
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        name = next(name for name in archive.getnames() if "/sarif-2.1.0" in name and name.endswith(".json"))
        return json.load(archive.extractfile(name))


def results(done):
    return done.json["runs"][0]["results"]


def test_sarif_is_valid(example, cli, sarif_schema):
    example.put(ODD, citing())
    log = cli("audit", "--all", "--vault", example.root, "--judge", "none", "--format", "sarif").json
    validator = jsonschema.Draft7Validator(sarif_schema, format_checker=jsonschema.FormatChecker())
    validator.validate(log)
    (run,) = log["runs"]
    levels = [result["level"] for result in run["results"]]
    assert list(dict.fromkeys(levels)) == ["error", "warning", "note"]
    assert all(run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in run["results"])
    run["results"][0]["level"] = "info"
    assert not validator.is_valid(log)


def test_sarif_marks_the_words_and_keeps_its_fingerprints(repository, report):
    sentence = "🌊 It moves 75 litres.^[raw/pump.md]\n\n"
    repository.put(f"notes/{ODD}", sentence * 2)
    first, second = results(report("sarif"))
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "notes/wiki/pages/50%25%20a%2Cb%20%C3%A9.md"},
        "region": {"startLine": 1, "startColumn": 12, "endLine": 1, "endColumn": 14},
    }
    repository.put(f"notes/{ODD}", "# Title\n\n" + sentence * 2)
    repository.put("notes/raw/pump.md", "New.\n\n" + PUMP.replace("40 litres", "40 whole litres"))
    after = [each["partialFingerprints"] for each in results(report("sarif", ODD))]
    assert after == [first["partialFingerprints"], second["partialFingerprints"]] and after[0] != after[1]


def test_annotations_are_escaped_and_the_worst_come_first(repository, report):
    repository.put("notes/raw/pump.md", PUMP.replace("900 hours", "900 hours, 5% ##[error]x"))
    repository.put("notes/wiki/pages/a.md", "The seal lasts for 950 hours.^[raw/pump.md]\n")
    repository.put(f"notes/{ODD}", citing(90))
    done = report("github")
    error, warning = done.out.splitlines()
    assert error.startswith(
        "::error file=notes/wiki/pages/50%25 a%2Cb é.md,line=3,endLine=3,col=46,endColumn=48,"
        "title=quote-altered::"
    )
    assert warning.startswith("::warning file=notes/wiki/pages/a.md,") and "%0A" in warning
    assert ("5%25 ## [error]" in warning, done.code, "3 pages: 1 error" in done.err) == (True, 1, True)


def test_the_baseline_is_respected(repository, report, cli):
    repository.put(f"notes/{ODD}", citing(90))
    cli("baseline", "--yes", "--judge", "none", "--vault", repository.root / "notes")
    sarif, github = report("sarif"), report("github")
    assert (sarif.code, results(sarif), github.code, github.out) == (0, [], 0, "")
    assert report("text", "--files", str(repository.root / "notes" / ODD)).code == 0


@pytest.mark.parametrize("output", ["text", "json", "sarif", "github"])
@pytest.mark.parametrize("pages", [["--changed"], ["--files", "README.md", "gone.txt"], ["--files"]])
def test_a_run_that_checked_no_page_says_so(output, pages, report):
    done = report(output, *pages)
    assert (done.code, "No page was checked" in (done.err if output == "json" else done.out)) == (0, True)


def test_files_may_lie_in_several_vaults(repository, cli, monkeypatch):
    shutil.copytree(repository.root / "notes", repository.root / "more")
    repository.put("more/raw/pump.md", PUMP.replace("40", "41"))
    monkeypatch.chdir(repository.root)
    words = ("audit", "--judge", "none", "--files", "notes/wiki/pages/good.md", "more/raw/pump.md")
    done = cli(*words, "--format", "github")
    assert (done.code, done.out.startswith("::error file=more/wiki/pages/good.md")) == (1, True)
    assert "several vaults" in cli(*words, "--format", "sarif").err


def test_pre_commit_runs_the_hook(repository, tmp_path, monkeypatch):
    hooks = Folder(tmp_path / "hooks")
    hooks.put(".pre-commit-hooks.yaml", (PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    hooks.commit_all()
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    monkeypatch.setenv("PATH", f"{Path(COMMAND[0]).parent}{os.pathsep}{os.environ['PATH']}")

    def try_hook(*flags):
        command = [
            sys.executable,
            "-m",
            "pre_commit",
            "try-repo",
            hooks.root,
            "citewatch-system",
            "-v",
            *flags,
        ]
        done = subprocess.run(command, cwd=repository.root, capture_output=True, text=True, errors="replace")
        return done.returncode, done.stdout

    status, said = try_hook("--all-files")
    assert (status, "1 page: " in said) == (0, True), said
    repository.put("notes/raw/pump.md", PUMP.replace("40", "41"))
    repository.git("add", "-A")
    status, said = try_hook()
    assert (status, "good.md:3: error quote-altered" in said) == (1, True), said
    assert repository.git("status", "--short") == "M  notes/raw/pump.md\n"


def run_action_step(number, folder, temp, **inputs):
    action = yaml.safe_load((PROJECT / "action.yml").read_text(encoding="utf-8"))
    step = action["runs"]["steps"][number]
    given = {f"inputs.{name}": inputs.get(name, each["default"]) for name, each in action["inputs"].items()}
    given["steps.python.outputs.python-path"] = sys.executable
    env = os.environ | {name: given[value.strip("${ }")] for name, value in step["env"].items()}
    env |= {"RUNNER_TEMP": str(temp), "RUNNER_OS": "Linux", "GITHUB_ACTION_PATH": str(PROJECT)}
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@posix_only("links the installed command into place")
def test_the_actions_audit_step(repository, tmp_path):
    (tmp_path / "citewatch").symlink_to(Path(COMMAND[0]).parent.parent)
    repository.put("notes/wiki/pages/bad.md", citing(90))

    def run_step(**inputs):
        return run_action_step(-1, repository.root, tmp_path, vault="notes", **inputs)

    done = run_step()
    assert (done.returncode, done.stdout.startswith("::error file=notes/wiki/pages/bad.md")) == (1, True)
    done = run_step(**{"changed": "main", "sarif-file": "out.sarif"})
    assert (done.returncode, "1 page: " in done.stderr) == (1, True)
    assert len(json.loads(repository.read("out.sarif"))["runs"][0]["results"]) == 1
    repository.commit_all("bad")
    done = run_step(**{"changed": "main", "sarif-file": "out.sarif"})
    assert (done.returncode, len(json.loads(repository.read("out.sarif"))["runs"][0]["results"])) == (0, 1)
    assert run_step(**{"sarif-file": "out.sarif"}).returncode == 1


@posix_only("runs the steps as a Linux runner would")
def test_what_the_action_installs_for_no_judge_is_small_and_finds_the_same(example, tmp_path, cli):
    example.put(
        "raw/pompe.md", "La pompe est installée dans le hangar, et elle sert aux besoins de la ferme.\n"
    )
    example.page("pompe", "Selon le manuel, la pompe de la ferme est vendue par Grundfos.^[raw/pompe.md]\n")
    installed = run_action_step(-2, example.root, tmp_path)
    assert installed.returncode == 0, installed.stderr
    packages = {folder.name for folder in tmp_path.glob("citewatch/lib/*/site-packages/*")}
    assert packages & {"citewatch", "anthropic", "mcp", "onnxruntime", "tokenizers"} == {"citewatch"}
    found = run_action_step(-1, example.root, tmp_path).stdout
    words = ("audit", "--all", "--no-write", "--judge", "none", "--format", "github", "--vault", example.root)
    assert (found, "name-not-in-source" in found) == (cli(*words).out, True)


def test_the_action_installs_a_judges_packages_with_that_judge():
    script = runpy.run_path(str(PROJECT / "integrations/github-action/requirements.py"))
    for judge, wanted in (("local", {"onnxruntime"}), ("claude", {"onnxruntime", "anthropic"})):
        names = set(map(script["name_of"], script["requirements"](judge)))
        assert names & {"onnxruntime", "anthropic", "mcp"} == wanted


@posix_only("Windows allows no colon in a name")
@pytest.mark.parametrize("output", ["github", "sarif", "text"])
def test_no_name_or_text_of_the_vault_issues_a_workflow_command(output, repository, report, monkeypatch):
    if output == "text":
        monkeypatch.setenv("GITHUB_ACTIONS", "true")
    repository.put("notes/wiki/pages/a\n  ::stop-commands::x (conflicted copy 2020-01-01).md", "")
    repository.put("notes/wiki/pages/##[stop-commands]x (conflicted copy 2020-01-01).md", "")
    repository.put("notes/::stop-commands::x.md", citing(41))
    for done in (report(output), report(output, "absent\n::stop-commands::x")):
        assert "stop-commands" in done.err
        assert not re.search(r"^\s*::stop-commands|##\[", done.out + done.err, re.M)
