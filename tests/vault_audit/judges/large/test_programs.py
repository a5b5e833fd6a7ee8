"""The user's own agent as the judge: its caps, its failures, and how each named program is started."""

import json

import pytest

from tests.conftest import NO_MODEL, PROJECT
from vault_audit.judges.protocols import Claims, Support
from vault_workflows.state.ledger import Ledger
from vault_workflows.workspace.judge_registry import Judges

ANSWER = (
    f"sys.path.append({str(PROJECT)!r}); from tests.scripted_judge import answers; a = answers(seen['stdin'])"
)
REPLIES = {
    "claude": f"{ANSWER}; print(json.dumps(dict(type='result', is_error=False, structured_output=a)))",
    "codex": f"{ANSWER}; json.dump(a, open(sys.argv[sys.argv.index('-o') + 1], 'w'))",
    "gemini": f"{ANSWER}; print(json.dumps(dict(response=json.dumps(a))))",
}


def write_pages(vault, pages, claims):
    for page in range(pages):
        lines = [f"The seal is {'very ' * n}{'truly ' * page}durable.^[raw/pump.md]" for n in range(claims)]
        vault.page(f"p{page}", "\n\n".join(lines))


@pytest.fixture
def audit_all(pump, cli):
    def run(*flags, judge="command"):
        done = cli("audit", "--all", "--vault", pump.root, "--judge", judge, "--format", "json", *flags)
        assert done.code in (0, 1), done.err
        return done

    return run


def supported(done):
    return sum(page["coverage"]["supported"] for page in done.json["pages"])


def test_pages_share_calls_as_the_estimate_said_and_pay_once(pump, program, audit_all):
    write_pages(pump, 7, 10)
    estimate = audit_all("--estimate").json
    assert (estimate["program_calls"], estimate["claims"], estimate["usd"], program.requests) == (
        2,
        70,
        0,
        [],
    )
    assert [supported(audit_all()) for _ in range(2)] == [70, 70]
    assert [len(claims) for claims in program.asked] == [60, 10]
    assert (Ledger().today().program_calls, audit_all("--estimate").json["program_calls"]) == (2, 0)


def test_under_a_cap_the_likeliest_errors_go_first_and_the_rest_lose_nothing(
    pump, program, audit_all, configure
):
    write_pages(pump, 7, 10)
    risky = "The seal lasts for ages thanks to its ceramic coating and graphite lining."
    pump.page("z", f"{risky}^[raw/pump.md]")
    configure(NO_MODEL + program.settings + "[budget]\ndaily_program_calls = 1")
    done = audit_all()
    assert (risky in program.asked[0], len(program.asked), supported(done)) == (True, 1, 60)
    assert done.err.count("daily_program_calls") == 1
    configure(NO_MODEL + program.settings)
    assert (supported(audit_all()), len(program.asked[1])) == (71, 11)


@pytest.mark.parametrize(
    "complaint", ["You've hit your usage limit.", "Not logged in", "Error: quota exceeded"]
)
def test_a_spent_quota_or_lost_login_stops_the_calls_and_is_told_once(complaint, pump, program, audit_all):
    write_pages(pump, 15, 10)
    program.script(f"sys.exit({complaint!r})")
    done = audit_all()
    assert (len(program.requests), done.err.count(complaint), Ledger().today().program_calls) == (1, 1, 0)
    assert (supported(done), pump.workspace().store.basis("wiki/pages/p9.md").retry) == (0, True)
    program.answer()
    assert supported(audit_all()) == 150


def test_a_program_that_keeps_failing_is_given_up_and_one_failure_stops_nothing(pump, program, audit_all):
    write_pages(pump, 30, 10)
    program.script("sys.exit('a crash')")
    assert (audit_all().err.count("a crash"), len(program.requests)) == (1, 3)
    program.script(
        "sys.exit('a crash') if len(list(folder.glob('*.request'))) == 4 "
        "else print(json.dumps(answers(request)))"
    )
    assert supported(audit_all()) == 240


@pytest.mark.parametrize(("pages", "calls"), [(1, 1), (30, 3)])
def test_a_program_that_prints_no_answer_is_told_of_and_does_not_use_up_the_cap(
    pages, calls, pump, program, audit_all
):
    write_pages(pump, pages, 10)
    program.script("print('Come back at five.')")
    done = audit_all()
    assert (done.err.count("Come back at five"), len(program.requests), supported(done)) == (1, calls, 0)


def test_a_command_that_is_not_set_is_explained(pump, audit_all, configure):
    configure(NO_MODEL)
    write_pages(pump, 2, 1)
    assert audit_all().err.count("no `command`") == 1


@pytest.mark.parametrize("setting", ["[claude]\nsend = 'doubtful'", "send = 'doubtful'"])
def test_only_what_the_local_judge_doubts_is_sent_if_so_set(
    setting, pump, program, audit_all, configure, monkeypatch
):
    class Local:
        def support(self, asked):
            verdicts = {"sure": "supported", "unsure": "unchecked", "flagged": "partial"}
            return [Support(verdicts[one.claim.split()[-1][:-1]], "", "local") for one in asked]

        def claims(self, passages, title, rules):
            return [Claims((), "code")] * len(passages)

    monkeypatch.setattr(Judges, "local_judge", Local())
    for word in ("sure", "unsure", "flagged"):
        pump.page(word, f"The seal is {word}.^[raw/pump.md]\n\nThe tank holds 300 litres.")
    configure(NO_MODEL + program.settings + setting)
    assert supported(audit_all()) == 3
    assert program.asked == [["The seal is flagged.", "The seal is unsure."]]


def test_its_pass_is_enough_for_verify(pump, program, cli):
    write_pages(pump, 1, 1)
    done = cli("verify", "p0", "--vault", pump.root, "--judge", "command", "--checks", "grounding")
    assert done.code == 0, done.out + done.err


@pytest.mark.parametrize(
    ("judge", "name", "flags"),
    [
        (
            "claude-code",
            "claude",
            ["--tools", "--safe-mode", "--strict-mcp-config", "--no-session-persistence"],
        ),
        ("codex", "codex", ["read-only", "--ignore-user-config", "--ephemeral"]),
        ("gemini", "gemini", ["--policy", "--allowed-mcp-server-names"]),
    ],
)
def test_a_named_program_is_run_only_when_named_and_without_tools(
    judge,
    name,
    flags,
    pump,
    installed,
    audit_all,
    configure,
    monkeypatch,
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "billed-apart")
    configure(NO_MODEL + "[program]\nmodel = 'big'")
    calls = installed(name, REPLIES[name])
    pump.page("p", "The seal is durable, says @notes.txt here.^[raw/pump.md]")
    audit_all(judge="local")
    assert calls() == []
    assert audit_all(judge=judge).json["pages"][0]["citations"][0]["judge"] == judge
    (call,) = calls()
    assert {*flags, "big"} <= set(call["argv"])
    assert set(call["files"]) <= {".gemini"} and "ANTHROPIC_API_KEY" not in call["env"]
    assert (" @notes.txt" in call["stdin"]) == (judge == "codex")


def test_claude_codes_lost_login_is_read_from_its_report(pump, installed, audit_all, configure):
    configure(NO_MODEL)
    report = json.dumps({"type": "result", "is_error": True, "result": "Not logged in · Please run /login"})
    calls = installed("claude", f"print('A warning.', file=sys.stderr); print({report!r}); sys.exit(1)")
    write_pages(pump, 15, 10)
    assert (audit_all(judge="claude-code").err.count("Not logged in"), len(calls())) == (1, 1)


@pytest.mark.parametrize(
    ("judge", "others", "provider"),
    [
        ("codex", ["gemini", "claude"], "google"),
        ("claude-code", ["codex"], "openai"),
        ("codex", ["claude"], "openai"),
    ],
)
def test_the_second_opinion_comes_from_another_provider_where_there_is_one(
    judge,
    others,
    provider,
    pump,
    installed,
    audit,
    configure,
):
    configure(NO_MODEL)
    for name in (judge.removesuffix("-code"), *others):
        installed(name)
    pump.page("p", "# Empty\n")
    review = audit(pump, "p", "--strong", judge=judge)["review"]
    assert review["provider"] == provider
    assert any("same provider" in note for note in review["notes"]) == (others == ["claude"])


def test_doctor_and_init_recommend_a_program_and_neither_runs_nor_chooses_it(pump, installed, cli, configure):
    configure(NO_MODEL)
    calls = installed("codex")
    for done in (cli("doctor", "--vault", pump.root), cli("init", pump.root, "--yes")):
        said = " ".join(done.out.split())
        assert all(words in said for words in ("`codex` is recommended", "to OpenAI", "terms and limits"))
    assert (calls(), pump.workspace(None).judge.name) == ([], "local")
    configure("judge = 'gemini'\n" + NO_MODEL)
    assert "The program for `gemini` was not found" in cli("doctor", "--vault", pump.root).out
