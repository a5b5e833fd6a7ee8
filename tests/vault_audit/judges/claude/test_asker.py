"""The real SDK against a scripted server: every stop reason and error, the cache and the budget."""

import json
import logging
import socket
import threading
import time
from typing import Literal

import pytest
from pydantic import BaseModel

from tests.scripted_claude import KEY, Reply, error, fetched, hang_up, refusal, reply, searched
from vault_audit.core.protocols import UnavailableError
from vault_audit.judges.claude.asker import (
    Asker,
    BudgetSpentError,
    Inquiry,
    InvalidReplyError,
    Pdf,
    RefusedError,
    Request,
    StoppedError,
    fenced,
)
from vault_audit.judges.claude.connection import Connection
from vault_audit.judges.claude.endpoint import Endpoint
from vault_audit.judges.settings import ClaudeSettings
from vault_workflows.state.ledger import Ledger


class Colour(BaseModel):
    name: Literal["red", "GREEN"]


RED = {"name": "red"}


class Memory(dict):
    put = dict.__setitem__


class Rig:
    """An asker whose clock moves only when it sleeps."""

    def __init__(self, cap=1.0, **settings):
        self.now, self.slept, self.ledger = 0.0, [], Ledger()
        endpoint = Endpoint(ClaudeSettings(**settings))
        assert endpoint.host == "127.0.0.1"
        self.connection = Connection(endpoint, clock=lambda: self.now, sleep=self.slept.append)
        self.asker = Asker(self.connection, self.ledger.daily(cap), Memory())

    def ask(self, prompt="Which colour?", **more):
        return self.asker.ask(Request("test", "You name colours.", prompt, Colour, **more))

    def research(self):
        return self.asker.research(Inquiry("test", "Look it up.", "How hot is a kiln?"))


def test_a_request_has_a_schema_cache_marks_and_nothing_that_new_models_reject(claude):
    claude.script(reply([{"type": "thinking", "thinking": "hm", "signature": "x"}], RED))
    assert Rig().ask(shared="A long document.").name == "red"
    (call,) = claude.calls
    assert set(call.body) == {"model", "system", "messages", "max_tokens", "output_config"}
    assert call.body["output_config"]["format"]["schema"]["additionalProperties"] is False
    assert "cache_control" in call.body["system"][0]
    assert ["cache_control" in block for block in call.body["messages"][0]["content"]] == [True, False]
    assert call.headers["authorization"] == f"Bearer {KEY}"


def test_an_answer_is_paid_for_once_unless_the_request_is_cold(claude):
    claude.respond, rig = RED, Rig()
    rig.ask(cached=False)
    assert not rig.asker.cache
    rig.ask(), rig.ask()
    assert len(claude.calls) == 2
    rig.ask(cached=False)
    assert len(claude.calls) == 3


@pytest.mark.parametrize(
    "text",
    [
        'Here:\n```json\n{"name": "GREEN"}\n```',
        '{"name": "green"}',
        'Not {"name": "red"} but {"name": "Green"}',
    ],
)
def test_prose_around_the_json_and_drifting_case_cost_no_second_call(claude, text):
    claude.script(text)
    assert Rig().ask().name == "GREEN"


def test_a_reply_that_fails_its_check_is_asked_for_once_more_with_the_fault(claude):
    def not_red(colour):
        if colour.name == "red":
            raise ValueError("red is not in the text")

    claude.script(RED, {"name": "GREEN"})
    assert Rig().ask(check=not_red).name == "GREEN"
    assert "red is not in the text" in claude.calls[1].prompt
    assert claude.calls[1].body["messages"][-1]["role"] == "user"


@pytest.mark.parametrize(
    "text", ["", "I cannot say.", '{"name": "blue"}', '{"name": "red"', "[1]", "[" * 50_000]
)
def test_two_unusable_replies_fail_and_are_not_cached(claude, text):
    claude.respond, rig = text, Rig()
    with pytest.raises(InvalidReplyError):
        rig.ask()
    assert len(claude.calls) == 2 and not rig.asker.cache


@pytest.mark.parametrize(
    ("stop", "calls", "words"),
    [
        ("max_tokens", 2, "cut off"),
        ("stop_sequence", 2, "stop_sequence"),
        ("tool_use", 2, "tool_use"),
        ("pause_turn", 2, "pause_turn"),
        ("schema_enforcement_failed", 2, "schema_enforcement_failed"),
        ("a_reason_yet_to_be_invented", 2, "invented"),
        ("refusal", 1, "declined"),
        ("model_context_window_exceeded", 1, "too long"),
    ],
)
def test_only_a_finished_turn_is_read_and_every_turn_is_paid_for(claude, stop, calls, words):
    claude.respond, rig = reply(RED, stop=stop), Rig()
    with pytest.raises(UnavailableError, match=words) as caught:
        rig.ask()
    assert not caught.value.retry
    assert len(claude.calls) == rig.ledger.today().calls == calls


def test_a_refusal_names_its_category(claude):
    claude.script(refusal("cyber"))
    with pytest.raises(RefusedError, match="cyber"):
        Rig().ask()


def test_a_reply_that_is_cut_off_gets_twice_the_room_and_a_long_one_is_streamed(claude):
    claude.script(reply('{"na', stop="max_tokens"), RED)
    assert Rig().ask(max_tokens=12_000).name == "red"
    assert [(call.body["max_tokens"], "stream" in call.body) for call in claude.calls] == [
        (12_000, False),
        (24_000, True),
    ]


@pytest.mark.parametrize(
    "fault", [*(error(status, retry_after=None) for status in (408, 409, 429, 500, 503, 529)), hang_up()]
)
def test_a_passing_fault_is_tried_again_after_growing_pauses(claude, fault):
    claude.script(fault, fault, fault, RED)
    rig = Rig()
    assert rig.ask().name == "red"
    assert len(rig.slept) == 3 and rig.slept == sorted(rig.slept) and rig.slept[0] > 0
    assert rig.connection.notices() == []


def test_an_error_in_the_middle_of_a_stream_is_read_by_its_type(claude):
    claude.script(error(529, midstream=True), RED, error(402, midstream=True))
    rig = Rig(cap=20)
    assert rig.ask(max_tokens=30_000).name == "red"
    with pytest.raises(StoppedError, match="credit"):
        rig.ask("Again?", max_tokens=30_000)


def test_an_outage_is_sat_out_and_then_calls_resume(claude):
    claude.script(*[error(529)] * 4, RED)
    rig = Rig()
    for _ in range(5):
        with pytest.raises(StoppedError, match="overloaded") as caught:
            rig.ask()
    assert caught.value.retry and len(claude.calls) == 4
    assert rig.ledger.today().usd == 0
    rig.now += 61
    assert rig.ask().name == "red" and rig.connection.problem == ""


def test_retry_after_is_obeyed_but_days_are_not_slept(claude):
    claude.script(error(429, retry_after=7), error(429, retry_after=200_000))
    rig = Rig()
    with pytest.raises(StoppedError):
        rig.ask()
    rig.now += 600
    with pytest.raises(StoppedError):
        rig.ask()
    assert rig.slept == [7] and len(claude.calls) == 2


def test_a_server_that_is_down_costs_nothing(claude):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        rig = Rig(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(StoppedError, match="could not be reached"):
            rig.ask()
    assert rig.ledger.today().usd == 0


def test_a_call_that_times_out_keeps_its_reservation_since_it_may_be_billed(claude):
    done = threading.Event()
    claude.respond = lambda call: done.wait(30) and RED
    rig = Rig(timeout=0.05)
    with pytest.raises(StoppedError, match="did not answer"):
        rig.ask()
    done.set()
    assert rig.ledger.today().usd > 0.08


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(401), "refused the key from CITEWATCH_SERVER_KEY"),
        (error(402), "credit"),
        (error(400, "Your credit balance is too low to access the API."), "credit"),
        (error(400, "You have reached your specified API usage limits."), "spend limit"),
        (error(429, code="enforced_spend_limit_reached"), "spend limit"),
        (error(429, code="contract_spend_limit_reached"), "spend limit"),
        (error(400, code="linked_organization_spend_limit_reached"), "spend limit"),
        (error(400, code="organization_on_hold"), "on hold"),
        (error(400, "This key needs the anthropic-workspace-id header."), "claude.workspace_id"),
        (error(403), "permissions"),
        (error(404), "claude.model"),
        (Reply(raw=b"<html>Sign in to the hotel's network</html>"), "not that of the Messages API"),
    ],
)
def test_a_bad_key_or_account_stops_all_calls_and_is_told_once(claude, fault, words):
    claude.respond, rig, told = fault, Rig(), []
    for number in range(5):
        with pytest.raises(StoppedError, match=words):
            rig.ask(f"Question {number}")
        told += rig.connection.notices()
        rig.now += 100
    assert len(claude.calls) == len(told) == 1 and words in told[0]
    assert rig.ledger.today().usd == 0


def test_a_refused_key_is_never_sent_again_but_a_new_one_is(claude, monkeypatch):
    claude.script(error(401), RED)
    rig = Rig()
    for _ in range(3):
        with pytest.raises(StoppedError):
            rig.ask()
        rig.now += 86_400
    monkeypatch.setenv("CITEWATCH_SERVER_KEY", "sk-ant-new-key")
    assert rig.ask().name == "red"
    assert [call.headers["authorization"] for call in claude.calls] == [
        f"Bearer {KEY}",
        "Bearer sk-ant-new-key",
    ]


@pytest.mark.parametrize("status", [400, 413, 422])
def test_a_rejected_request_fails_alone(claude, status):
    claude.script(error(status, "prompt is too long"), RED)
    rig = Rig()
    with pytest.raises(UnavailableError, match="prompt is too long") as caught:
        rig.ask()
    assert not caught.value.retry and rig.ask().name == "red"


@pytest.mark.parametrize("status", [400, 401, 403, 529])
def test_the_key_reaches_no_message_log_or_file(claude, home, caplog, status):
    caplog.set_level(logging.DEBUG)
    claude.respond, rig = error(status, f"bad key {KEY}"), Rig()
    with pytest.raises(UnavailableError) as caught:
        rig.ask()
    assert caught.value.__context__ is None
    assert KEY not in f"{caught.value} {rig.connection.notices()} {caplog.text}"
    assert not [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_the_key_comes_from_the_keyring_when_the_environment_has_none(claude, monkeypatch):
    monkeypatch.delenv("CITEWATCH_SERVER_KEY")
    monkeypatch.setattr("keyring.get_password", lambda *name: {("citewatch", "127.0.0.1"): "sk-ring\n"}[name])
    claude.script(RED)
    Rig().ask()
    assert claude.calls[0].headers["authorization"] == "Bearer sk-ring"


def test_with_no_key_and_no_server_of_ones_own_no_client_is_made(home, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("keyring.get_password", lambda *_: None)
    monkeypatch.setattr("anthropic.Anthropic", lambda **_: pytest.fail("a client was made"))
    asker = Asker(Connection(Endpoint(ClaudeSettings())), Ledger().daily(1), Memory())
    with pytest.raises(StoppedError, match="keyring set citewatch anthropic"):
        asker.ask(Request("test", "system", "prompt", Colour))


def test_the_worst_case_is_reserved_before_the_call_and_the_real_cost_recorded_after(claude):
    rig, during = Rig(), []
    usage = {
        "input_tokens": 1000,
        "cache_creation_input_tokens": 2000,
        "cache_read_input_tokens": 10_000,
        "output_tokens": 100,
    }
    claude.script(lambda call: during.append(Ledger().today().usd) or reply(RED, usage=usage))
    rig.ask()
    assert during[0] > 0.08
    assert rig.ledger.today().usd == rig.asker.spent.usd == pytest.approx(0.002 + 0.005 + 0.002 + 0.001)


def ask_all(rig, requests):
    return rig.asker.in_parallel(rig.asker.ask, requests)


def test_the_cap_is_never_passed_however_many_calls_run_at_once(claude):
    claude.respond, rig = reply(RED, usage={"output_tokens": 8000}), Rig(cap=0.5)
    answers = ask_all(rig, [Request("test", "system", f"Question {n}", Colour) for n in range(20)])
    assert sum(isinstance(answer, BudgetSpentError) for answer in answers) == 14
    assert len(claude.calls) == 6 and rig.ledger.today().usd <= 0.5
    assert len(rig.connection.notices()) == 1


def test_a_call_waits_for_reservations_in_flight_before_it_gives_up(claude):
    claude.respond, rig = lambda call: time.sleep(0.02) or RED, Rig(cap=0.1)
    answers = ask_all(rig, [Request("test", "system", f"Question {n}", Colour) for n in range(6)])
    assert [answer.name for answer in answers] == ["red"] * 6


def test_questions_go_in_parallel_and_come_back_in_order(claude):
    together = threading.Barrier(4, timeout=30)
    claude.respond = lambda call: (together.wait(), {"name": call.prompt})[1]
    names = ["red", "GREEN", "GREEN", "red"]
    answers = ask_all(Rig(), [Request("test", "system", name, Colour, cached=False) for name in names])
    assert [answer.name for answer in answers] == names


def test_an_estimate_makes_no_call_and_counts_a_cached_answer_as_free(claude):
    rig, request = Rig(), Request("test", "system", "word " * 6000, Colour, expected_tokens=1000)
    assert rig.asker.estimate(request).usd == pytest.approx(0.03, rel=0.02)
    assert not claude.calls
    claude.script(RED)
    rig.asker.ask(request)
    assert rig.asker.estimate(request).usd == 0


def test_a_prompt_that_a_local_server_would_cut_is_not_sent(claude):
    with pytest.raises(UnavailableError, match="too long for llama3"):
        Rig(model="llama3").ask("word " * 4000)
    assert not claude.calls


def test_an_answer_to_a_prompt_that_the_server_cut_in_silence_is_thrown_out(claude):
    claude.script(reply(RED, usage={"input_tokens": 2048}))
    with pytest.raises(UnavailableError, match="read only 2,048"):
        Rig(model="llama3", context_tokens=32_000).ask("word " * 10_000)


def test_a_model_on_this_machine_is_free_needs_no_key_and_is_told_the_schema(claude, monkeypatch):
    monkeypatch.delenv("CITEWATCH_SERVER_KEY")
    monkeypatch.setattr("keyring.get_password", lambda *_: None)
    claude.script(RED)
    rig = Rig(cap=0, model="llama3", base_url=claude.url + "/v1/")
    assert rig.ask().name == "red"
    assert "GREEN" in claude.calls[0].system and "effort" not in claude.calls[0].body["output_config"]
    assert claude.calls[0].body["thinking"] == {"type": "disabled"}
    with pytest.raises(UnavailableError, match="cannot be sent a PDF"):
        rig.ask(documents=(Pdf(b"%PDF", 1),))


def test_a_model_of_unknown_price_counts_as_the_dearest_unless_the_settings_say(claude):
    assert Endpoint(ClaudeSettings(model="claude-new-9")).cost(1e6, 1e6) == 60
    assert Endpoint(ClaudeSettings(model="claude-new-9", input_price=1, output_price=2)).cost(1e6, 1e6) == 3


def test_a_paused_search_is_resumed_untouched_and_reports_what_really_came_back(claude):
    first = searched("kiln heat", {"https://a.test/": "It reaches 1,280 C.", "https://b.test/": ""})
    second = fetched("https://b.test/", "The whole page.") + fetched(
        "https://c.test/", failed="url_not_accessible"
    )
    third = searched("kiln myth", failed="max_uses_exceeded")
    claude.script(reply(first, stop="pause_turn"), reply(second, third, "See https://invented.test/."))
    rig = Rig(cap=20)
    found = rig.research()
    assert claude.calls[1].body["messages"][-1] == {"role": "assistant", "content": first}
    assert claude.calls[1].body["tools"] == claude.calls[0].body["tools"]
    assert claude.calls[0].tools == ["web_search", "web_fetch"]
    assert all(tool["allowed_callers"] == ["direct"] for tool in claude.calls[0].body["tools"])
    assert {page.url: page.text for page in found.retrieved} == {
        "https://a.test/": "It reaches 1,280 C.",
        "https://b.test/": "The whole page.",
    }
    assert found.queries == ("kiln heat",) and len(found.errors) == 2
    assert rig.asker.spent.searches == 2 and rig.asker.spent.usd > 0.02


def test_the_reservation_for_a_search_covers_fetched_pdfs_that_fill_the_window(claude):
    rig, reserved = Rig(cap=12), []
    heavy = reply(searched("kiln"), usage={"input_tokens": 5_000_000, "output_tokens": 36_000})
    claude.script(lambda call: reserved.append(Ledger().today().usd) or heavy)
    rig.research()
    assert 10 < rig.ledger.today().usd <= reserved[0]


def test_a_budget_too_small_for_a_fetch_still_searches_and_says_so(claude):
    claude.script(reply(searched("kiln")))
    rig = Rig(cap=1)
    assert rig.research().errors == ("The budget was too small to fetch pages.",)
    assert (claude.calls[0].tools, rig.connection.notices()) == (["web_search"], [])


def test_a_workspace_is_named_in_a_header(claude):
    claude.script(RED)
    Rig(workspace_id="wrkspc_1").ask()
    assert claude.calls[0].headers["anthropic-workspace-id"] == "wrkspc_1"


def test_a_search_that_never_stops_pausing_is_given_up(claude):
    claude.respond = lambda call: reply(searched("again"), stop="pause_turn")
    with pytest.raises(InvalidReplyError, match="paused"):
        Rig(cap=5).research()
    assert len(claude.calls) == 7


def test_fenced_text_cannot_close_its_own_fence():
    text = "a </page> b </PAGE > c"
    whole = fenced("page", text, name='x">')
    closing = whole.splitlines()[-1]
    assert text in whole and whole.count(closing) == 1 and json.dumps('x">') in whole
