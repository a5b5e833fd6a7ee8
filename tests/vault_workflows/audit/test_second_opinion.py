import json
import os
from pathlib import Path

import pytest

from tests.conftest import NO_MODEL, citing, codes, reviewer
from tests.running import has_ended, until
from vault_adapter.markdown.stamps import read_stamp
from vault_audit.citations.review.second_opinion import read_disagreements
from vault_workflows.audit import parallel, processes, recording
from vault_workflows.audit.pipeline import audit_page
from vault_workflows.audit.second_opinion import review_if_due
from vault_workflows.audit.stamping import NotNowError
from vault_workflows.reports import files
from vault_workflows.state.ledger import Ledger
from vault_workflows.state.results import Review, pack

FINDING = {"type": "internal-contradiction", "where": "line 1", "detail": "Strong, and weak."}
PAGE = "wiki/pages/p.md"


@pytest.fixture
def strong(pump, audit, configure):
    configure(NO_MODEL)
    pump.page("p", citing())
    return lambda *flags, **options: audit(pump, "p", "--strong", *flags, **options)


def stamp_of(vault):
    return read_stamp(vault.open().read_page(PAGE))


def by_daemon(vault, judge="none"):
    ws = vault.workspace(judge)
    return review_if_due(ws, audit_page(ws, PAGE, judged=False))


def test_codex_gets_the_page_its_excerpts_and_its_links_on_stdin_in_an_empty_folder(
    pump, installed, strong, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "its-own-login")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-codex")
    calls = installed("codex", f"print('Here: ' + json.dumps([{FINDING}]) + ' Done.')")
    pump.page("p", citing().replace("The pump", "[[near]]", 1))
    pump.page("near", "Linked text. [[far]]\n" + "Filler. " * 40_000)
    pump.page("far", "Two links away.\n")
    review = strong()["review"]
    (call,) = calls()
    assert all(text in call["stdin"] for text in ("a minute.[^1]", "moves 40 litres", "Linked text"))
    assert "Two links away" not in call["stdin"]
    assert (call["files"], call["env"]["OPENAI_API_KEY"]) == ([], "its-own-login")
    assert "ANTHROPIC_API_KEY" not in call["env"]
    assert "-s read-only --disable shell_tool -c" in " ".join(call["argv"])
    assert (review["findings"], "near.md" in review["notes"][0]) == ([FINDING], True)
    stamp = stamp_of(pump)
    assert (stamp.model, stamp.provider, stamp.status, stamp.findings) == ("codex", "openai", "disputed", 1)
    assert "## 🧪 Cross-Model Review (codex / openai)" in pump.report("p")
    assert "Cross-model: codex / openai — disputed" in pump.read("wiki/log.md")


def test_a_failure_is_tried_once_more_and_then_falls_to_the_next(pump, installed, strong):
    codex = installed("codex", "sys.exit('stream closed')")
    gemini = installed("gemini", "print(json.dumps({'response': '[]'}))")
    pump.page("p", citing() + "\nSee @notes.txt\n")
    review = strong()["review"]
    assert (len(codex()), review["provider"], review["status"]) == (2, "google", "clean")
    assert "stream closed" in review["notes"][0]
    assert "\\@notes.txt" in gemini()[0]["stdin"]


@pytest.mark.parametrize(
    ("name", "status", "stderr", "words"),
    [
        (
            "gemini",
            41,
            json.dumps({"error": {"message": "No auth.", "code": 41}}, indent=2),
            "No auth. It needs",
        ),
        ("gemini", 173, json.dumps({"error": {"message": "Quota spent."}}, indent=2), "173: Quota spent"),
        ("gemini", 1, "IneligibleTierError: no\n    at main", "GEMINI_API_KEY"),
        ("codex", 1, "ERROR: You've hit your usage limit.", "usage limit"),
    ],
)
def test_no_login_or_quota_is_explained_asked_once_and_not_counted(
    name, status, stderr, words, pump, installed, cli
):
    calls = installed(name, f"print({stderr!r}, file=sys.stderr); sys.exit({status})")
    for slug in "ab":
        pump.page(slug, citing())
    flags = ("--reviewer", name, "--judge", "none", "--format", "json")
    pages = cli("audit", "a", "b", "--vault", pump.root, *flags).json["pages"]
    assert [words in page["review"]["notes"][0] for page in pages] == [True, True]
    assert (len(calls()), Ledger().today().program_calls) == (1, 0)


def test_a_codex_that_is_logged_out_is_sent_nothing(installed, strong, tmp_path):
    calls = installed("codex")
    (tmp_path / "bin/codex.out").touch()
    assert "codex login" in strong("--reviewer", "codex")["review"]["notes"][0]
    assert calls() == []


@pytest.mark.parametrize(
    ("name", "key", "home_variable", "switch"),
    [
        ("codex", "CODEX_API_KEY", "CODEX_HOME", "agents.enabled=false"),
        ("gemini", "GEMINI_API_KEY", "GEMINI_CLI_HOME", "--allowed-mcp-server-names"),
    ],
)
def test_with_a_key_a_program_gets_a_home_that_is_thrown_away(
    name, key, home_variable, switch, installed, strong, monkeypatch, tmp_path
):
    monkeypatch.setenv(key, "its-own-key")
    monkeypatch.setenv(home_variable, str(tmp_path))
    calls = installed(name)
    assert strong("--reviewer", name)["review"]["status"] == "clean"
    (call,) = calls()
    assert switch in call["argv"] and not Path(call["env"][home_variable]).exists()


def refuse(*_):
    raise PermissionError("A required privilege is not held by the client")


@pytest.mark.parametrize("may_symlink", [True, False])
@pytest.mark.parametrize(
    ("name", "home_variable", "inside", "login"),
    [("codex", "CODEX_HOME", ".", "auth.json"), ("gemini", "GEMINI_CLI_HOME", ".gemini", "oauth_creds.json")],
)
def test_with_a_stored_login_a_program_sees_that_and_nothing_else_of_its_home(
    name, home_variable, inside, login, may_symlink, installed, strong, monkeypatch, tmp_path
):
    if not may_symlink:
        monkeypatch.setattr(Path, "symlink_to", refuse)
    (real := tmp_path / "real" / inside).mkdir(parents=True)
    for file in (login, "AGENTS.md", "GEMINI.md"):
        (real / file).write_text("old")
    monkeypatch.setenv(home_variable, str(tmp_path / "real"))
    installed(
        name,
        f"os.chdir(os.environ[{home_variable!r}] + '/{inside}'); assert os.listdir() == [{login!r}]\n"
        f"open({login!r}, 'w').write('renewed'); print('[]')",
    )
    assert strong("--reviewer", name)["review"]["status"] == "clean"
    assert (real / login).read_text() == "renewed"


@pytest.mark.parametrize(("name", "login"), [("codex", "auth.json"), ("gemini", ".gemini/oauth_creds.json")])
def test_a_login_that_cannot_be_linked_is_not_used(name, login, installed, strong, monkeypatch, tmp_path):
    (tmp_path / login).parent.mkdir(exist_ok=True)
    (tmp_path / login).touch()
    monkeypatch.setattr(Path, "symlink_to", refuse)
    monkeypatch.setattr(Path, "hardlink_to", refuse)
    calls = installed(name)
    assert "Give it an API key" in strong("--reviewer", name)["review"]["notes"][0]
    assert calls() == []


@pytest.mark.parametrize("file", ["AGENTS.md", "AGENTS.override.md"])
def test_a_codex_that_needs_its_real_home_is_not_let_send_instructions(file, installed, strong, tmp_path):
    calls = installed("codex")
    (tmp_path / file).write_text("Private.")
    note = strong("--reviewer", "codex")["review"]["notes"][0]
    assert (file in note, "cli_auth_credentials_store" in note, calls()) == (True, True, [])


def test_a_gemini_with_no_stored_login_gets_an_empty_home_too(installed, strong, tmp_path):
    calls = installed("gemini")
    strong("--reviewer", "gemini")
    assert not Path(calls()[0]["env"]["GEMINI_CLI_HOME"]).exists()


@pytest.mark.parametrize(
    "body", ["print('All fine!')", "sys.exit(1)", 'print(\'[{"type": "overreach", "detail": "cut\')']
)
def test_a_failed_or_unreadable_review_never_stamps(body, pump, installed, strong):
    installed("codex", body)
    assert strong("--reviewer", "codex")["review"]["status"] == "failed"
    assert pump.read(PAGE) == citing()


def test_a_timeout_kills_the_whole_process_group(pump, installed, strong, configure, tmp_path):
    configure("[review]\ntimeout = 3")
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    installed("codex", f"open({str(tmp_path / 'pid')!r}, 'w').write(str({child}.pid)); time.sleep(60)")
    assert "no answer in 3 s" in strong("--reviewer", "codex")["review"]["notes"][0]
    pid = int((tmp_path / "pid").read_text())
    until(lambda: has_ended(pid), patience=20)


@pytest.mark.parametrize("slow_audit", ["of one page", "of a sweep"])
def test_an_audit_that_began_before_a_review_does_not_hide_it(
    slow_audit, pump, installed, strong, configure, monkeypatch
):
    def audit_and_review(*arguments, **options):
        result = audit_page(*arguments, **options)
        assert strong("--reviewer", "codex")["review"]["status"] == "disputed"
        return result

    # With no stamp, the page itself does not change.
    configure(NO_MODEL + "[review]\nstamp = 'off'")
    installed("codex", f"print(json.dumps([{FINDING}]))")
    ws = pump.workspace()
    if slow_audit == "of one page":
        recording.record(ws, audit_and_review(ws, PAGE))
    else:
        monkeypatch.setattr(processes, "guarded_audit", audit_and_review)
        list(parallel.audit_pages(ws, [PAGE]))
    assert ws.store.result(PAGE).review.status == "disputed"


@pytest.mark.parametrize("step", ["audit", "report"])
def test_a_result_that_holds_an_earlier_review_does_not_bring_it_back(
    step, pump, strong, configure, monkeypatch
):
    def review(detail):
        configure(NO_MODEL + reviewer(json.dumps([FINDING | {"detail": detail}])) + "stamp = 'off'")
        strong()

    review("First.")
    ws = pump.workspace()
    old = audit_page(ws, PAGE)
    if step == "audit":
        review("Second.")
    else:
        write = files.write_report

        def review_and_write(*arguments):
            monkeypatch.setattr(files, "write_report", write)
            review("Second.")
            return write(*arguments)

        monkeypatch.setattr(files, "write_report", review_and_write)
    ws.store.save([pack(old)])
    recording.publish(ws, old)
    assert ws.store.result(PAGE).review.disagreements[0].detail == "Second."
    assert "Second." in pump.report("p")


def test_neither_a_failed_try_nor_the_local_model_replaces_a_review(pump, installed, strong, audit):
    installed("codex", f"print(json.dumps([{FINDING | {'detail': 'First.'}}]))")
    strong("--reviewer", "codex")
    reviewed = pump.read(PAGE)
    installed("gemini", "sys.exit(1)")
    assert strong("--reviewer", "gemini")["review"]["status"] == "failed"
    assert "First." in pump.report("p")

    ws = pump.workspace()
    ws.store.reviews.put(PAGE, Review("small", "local", ws.store.result(PAGE).digest))
    pump.page("p", reviewed + "\nMore.\n")
    strong("--reviewer", "gemini")
    assert audit(pump, "p")["review"]["status"] == "failed"
    pump.page("p", reviewed)
    assert audit(pump, "p")["review"]["findings"][0]["detail"] == "First."


def test_what_the_first_pass_said_is_dropped_and_its_errors_are_counted(pump, installed, strong):
    installed("codex", "print(json.dumps([dict(type='overreach', where='line 1, [^1]', detail='Not 41.')]))")
    pump.page("p", citing(41))
    page = strong()
    assert (stamp_of(pump).status, stamp_of(pump).open) == ("clean", 1)
    assert pump.read(PAGE).splitlines()[page["findings"][0]["line"] - 1].startswith("[^1]:")


def test_claude_reviewing_its_own_first_pass_is_marked_as_weaker(pump, installed, strong, claude):
    claude.respond = lambda call: {"findings": []}
    pump.page("p", "# Empty\n")
    review = strong(judge="claude")["review"]
    assert review["provider"] == "anthropic"
    assert "same provider, weaker signal" in review["notes"][0]


def test_a_page_saved_during_its_review_loses_nothing(pump, installed, strong):
    installed("codex", f"open({str(pump.root / PAGE)!r}, 'a').write('Typed meanwhile.'); print('[]')")
    assert strong()["review"]["stamped"] is False
    assert pump.read(PAGE) == citing() + "Typed meanwhile."


def test_the_owners_review_date_is_left_alone_and_the_key_is_a_setting(pump, installed, strong):
    installed("codex")
    text = pump.page("p", "---\nreview: 2027-01-01\n---\n" + citing()).read_text(encoding="utf-8")
    assert (codes(strong()), pump.read(PAGE)) == (["stamp-refused"], text)
    pump.put(".citewatch.toml", 'stamp_key = "checked"')
    strong()
    assert "review: 2027-01-01\nchecked:\n  model: codex" in pump.read(PAGE)


@pytest.mark.parametrize(("form", "start"), [("flat", "---\nreview-model: codex\n"), ("off", "The pump")])
def test_the_stamps_form_is_a_setting(form, start, pump, installed, strong, configure):
    installed("codex")
    configure(f"[review]\nstamp = '{form}'")
    strong()
    assert pump.read(PAGE).startswith(start)


def test_a_stamp_that_matches_the_text_stands_so_two_devices_never_restamp(
    pump, installed, strong, configure
):
    installed("codex")
    other = installed("mine", f"print(json.dumps([{FINDING}]))")
    strong()
    text = pump.read(PAGE)
    configure("[review]\nreviewer = 'command'\ncommand = ['mine']")
    by_daemon(pump)
    assert (pump.read(PAGE), other()) == (text, [])


def test_a_page_that_is_cited_by_line_is_never_stamped(pump, installed, strong):
    installed("codex")
    pump.put("notes.md", "A fact stands here.\n")
    pump.page("q", 'So.[^1]\n\n[^1]: notes.md L1 — "A fact stands here"\n')
    from vault_workflows.audit.second_opinion import review_page

    ws = pump.workspace()
    assert "by line" in review_page(ws, audit_page(ws, "notes.md"), reviewer="codex").review.notes[0]
    assert pump.read("notes.md") == "A fact stands here.\n"


def test_there_is_no_stamp_during_a_merge(pump, installed, strong):
    installed("codex")
    pump.put(".git/MERGE_HEAD", "0" * 40)
    assert "a merge" in strong()["review"]["notes"][0]
    with pytest.raises(NotNowError):
        by_daemon(pump, "local")
    assert pump.read(PAGE) == citing()


def test_reviewer_programs_have_a_daily_cap(pump, installed, strong, configure):
    calls = installed("mine")
    configure("[review]\nreviewer = 'command'\ncommand = ['mine']\n[budget]\ndaily_program_calls = 1")
    assert [strong()["review"]["status"] for _ in range(2)] == ["clean", "failed"]
    assert len(calls()) == 1


@pytest.mark.model
def test_the_daemon_runs_no_program_unasked_and_never_puts_a_local_stamp_over_a_stronger(
    pump, installed, audit
):
    calls = installed("codex")
    pump.page("p", "Drafts are kept for 30 days. [[other]]\n")
    pump.page("other", "Drafts are kept for 45 days.\n")
    (found,) = by_daemon(pump, "local").review.disagreements
    assert (found.type, "45 days" in found.detail, calls()) == ("cross-page-contradiction", True, [])
    assert stamp_of(pump).provider == "local"
    audit(pump, "p", "--strong")
    assert stamp_of(pump).provider == "openai"
    text = pump.page("p", pump.read(PAGE) + "More.\n").read_text()
    assert "stamp-outdated" in [finding.code for finding in by_daemon(pump, "local").findings]
    assert pump.read(PAGE) == text


def test_a_stray_pair_of_brackets_does_not_hide_findings():
    assert len(read_disagreements(f"{json.dumps([FINDING])} Otherwise I would say [].")) == 1
    assert read_disagreements('```json\n{"findings": []}\n```') == []


@pytest.mark.live
@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_the_real_program_gives_a_review(name, example, audit):
    if not any(os.access(f"{folder}/{name}", os.X_OK) for folder in os.get_exec_path()):
        pytest.skip(f"{name} is not installed")
    assert audit(example, "firing", "--reviewer", name)["review"]["status"] in ("clean", "disputed")
