"""Sweeps through Message Batches, with the real SDK against the scripted server."""

import json
import subprocess
import threading
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from daemon.workers.sweep import sweep
from tests.conftest import COMMAND, NO_MODEL
from tests.running import until
from tests.scripted_claude import error, hang_up, refusal, reply
from tests.scripted_judge import judging
from tests.vault_audit.judges.large.test_claude import synthesis
from vault_workflows.state.ledger import Ledger

SETTINGS = f"judge = 'claude'\n{NO_MODEL}[search]\nembeddings = false\n"


@pytest.fixture
def swept(pump, claude, configure, cli):
    """Two pages with a claim each. Run `sweep --batch`, and give what it says of batches."""
    configure(SETTINGS)
    claude.respond = judging()
    for slug in "ab":
        pump.page(slug, synthesis(f"Seal {slug.upper()} is durable."))

    def run(flag="--batch"):
        done = cli("sweep", flag, "--vault", pump.root, "--format", "json")
        assert done.code in (0, 1), done.err
        return done.json["batches"]

    return run


def stored(vault):
    with closing(vault.workspace()) as ws:
        return [entry.unpack().citations[0] for entry in ws.store.entries()]


def verdicts(vault):
    return [citation.verdict for citation in stored(vault)]


def sweep_later(vault, **delay):
    ws = vault.workspace("claude", now=lambda: datetime.now().astimezone() + timedelta(**delay))
    return sweep(ws, lambda news: None, batch=True).batches


def test_a_batch_is_reserved_sent_once_collected_and_paid_at_half_price(pump, claude, swept, audit):
    reserved = []
    claude.on_batch = lambda batch: reserved.append(Ledger().today().capped_usd)
    claude.respond = lambda call: reply(judging()(call), usage={"input_tokens": 1000, "output_tokens": 100})
    assert swept() == {"sent": 2, "collected": 0, "waiting": 2, "problems": []}
    assert [(one.verdict, "waits for a batch" in one.note) for one in stored(pump)] == [
        ("unchecked", True)
    ] * 2
    assert (swept()["sent"], swept("--no-batch")["waiting"]) == (0, 2)
    assert audit(pump, "a", judge="claude")["citations"][0]["verdict"] == "unchecked"
    claude.end_batches()
    assert swept() == {"sent": 0, "collected": 2, "waiting": 0, "problems": []}
    assert verdicts(pump) == ["supported"] * 2
    assert audit(pump, "a", judge="claude")["citations"][0]["verdict"] == "supported"
    assert (len(claude.batches), [call.batched for call in claude.calls]) == (1, [True, True])
    assert reserved[0] > Ledger().today().capped_usd == pytest.approx(2 * 0.003 / 2)


def test_a_plain_sweep_collects_too_and_an_edit_meanwhile_costs_only_the_new_claim(pump, claude, swept):
    swept()
    pump.page("a", synthesis("It is tough.", label=2) + synthesis("Seal A is durable."))
    claude.end_batches()
    assert swept("--no-batch")["collected"] == 2
    (direct,) = [call for call in claude.calls if not call.batched]
    assert "tough" in direct.prompt and "durable" not in direct.prompt
    assert verdicts(pump) == ["supported"] * 2


def test_a_batch_that_ends_at_once_is_collected_by_the_same_sweep(pump, claude, swept):
    claude.on_batch = lambda batch: claude.end_batches()
    assert (swept()["collected"], verdicts(pump)) == (2, ["supported"] * 2)


def test_uncited_text_goes_in_the_batch_as_well(pump, claude, swept):
    claude.respond = judging(claims=["The tank holds 300 litres."])
    pump.page("c", "Water is wet, as all know.\n\nThe tank holds 300 litres.\n")
    swept()
    claude.end_batches()
    swept()
    result = pump.workspace().store.result("wiki/pages/c.md")
    assert ([finding.line for finding in result.findings], result.not_run) == ([3], ())
    assert all(call.batched for call in claude.calls)


def test_only_what_the_cap_covers_is_sent_and_the_rest_follows(pump, claude, swept, configure):
    configure(SETTINGS + "[budget]\ndaily_usd = 0.04")
    first = swept()
    assert (first["sent"], "daily cap" in first["problems"][0]) == (1, True)
    assert Ledger().today().capped_usd <= 0.04
    claude.end_batches()
    assert swept()["sent"] == 1
    claude.end_batches()
    swept()
    assert verdicts(pump) == ["supported"] * 2


@pytest.mark.parametrize("how", ["expired", "canceled", None])
def test_what_expired_or_failed_is_unchecked_free_and_tried_again(how, pump, claude, swept):
    claude.script(*[error(529)] * (0 if how else 6))
    swept()
    for _ in range(3):
        claude.end_batches(how)
        assert swept()["sent"] == 2
    assert [(one.verdict, "last try failed" in one.note) for one in stored(pump)] == [("unchecked", True)] * 2
    claude.end_batches()
    swept()
    assert (verdicts(pump), Ledger().today().calls) == (["supported"] * 2, 1)


@pytest.mark.parametrize("respond", [refusal(), "No.", judging(quote="It lasts for ever."), error(400)])
def test_an_unusable_answer_is_bought_twice_at_most(respond, pump, claude, swept):
    claude.respond = respond
    for _ in range(4):
        swept()
        claude.end_batches()
    assert (len(claude.batches), verdicts(pump)) == (2, ["unchecked"] * 2)


@pytest.mark.parametrize("receipt", [hang_up(), error(500)])
def test_a_batch_whose_receipt_was_lost_is_found_and_not_sent_again(receipt, pump, claude, swept):
    claude.on_batch = lambda batch: receipt
    assert "whether the batch arrived" in swept()["problems"][0]
    assert [sweep_later(pump, hours=hours).sent for hours in (1, 2)] == [0, 0]
    claude.end_batches()
    assert swept()["collected"] == 2
    assert (len(claude.batches), verdicts(pump)) == (1, ["supported"] * 2)


def test_one_that_never_arrived_is_sent_again_and_anothers_is_not_taken_for_it(pump, claude, swept):
    def swap_for_anothers(batch):
        batch.requests = [one | {"custom_id": f"other-{n}"} for n, one in enumerate(batch.requests)]
        claude.end_batches()
        return hang_up()

    claude.on_batch = swap_for_anothers
    swept()
    claude.on_batch, reserved = lambda batch: None, Ledger().today().capped_usd
    assert swept() == {"sent": 0, "collected": 0, "waiting": 2, "problems": []}
    assert sweep_later(pump, minutes=5).sent == 2
    assert Ledger().today().capped_usd == reserved


@pytest.mark.parametrize(("status", "words"), [(401, "refused the key"), (404, "no batches"), (429, "rate")])
def test_a_refused_batch_frees_its_reservation(status, words, claude, swept):
    claude.on_batch = lambda batch: claude.batches.clear() or error(status)
    said = swept()
    assert (said["waiting"], words in said["problems"][0], Ledger().today().usd) == (0, True, 0)


def test_a_batch_that_the_server_has_lost_is_given_up_after_a_day(pump, claude, swept):
    swept()
    claude.batches.clear()
    assert swept()["waiting"] == 2
    assert sweep_later(pump, days=2).sent == 2


def test_a_batch_whose_results_the_server_has_archived_is_asked_again(claude, swept):
    swept()
    claude.end_batches()
    claude.batches[0].archived = True
    said = swept()
    assert (said["sent"], said["collected"], "no longer has a batch" in said["problems"][0]) == (2, 0, True)


def test_a_batch_that_was_sent_in_format_2_is_collected_and_not_paid_for_again(pump, claude, swept):
    for slug in "ab":
        (pump.root / f"wiki/pages/{slug}.md").unlink()
    pump.page("batched", "The pump is strong.^[raw/pump.md]")
    swept()
    # The key under which tests/release/v0.2.0/ledger.sql waits for this claim.
    key = "support:5b6412ae3396552d85455269d5f16b9ec47432afe75e2185131beebfa263acac"
    with closing(Ledger()) as ledger:
        ledger.database.run("UPDATE batches SET calls = ?", json.dumps([["Answers", [key], 0.03]]))
        ledger.database.run("UPDATE batch_keys SET key = ?", key)
    assert swept()["sent"] == 0
    answer = {"question": 1, "verdict": "supported", "quote": "It must not run dry.", "support": 0.9}
    claude.script({"answers": [answer | {"note": "", "tighter": ""}]})
    claude.end_batches()
    assert (swept()["sent"], verdicts(pump), len(claude.calls)) == (0, ["supported"], 1)


def test_a_second_look_goes_in_the_next_batch(pump, claude, swept):
    filler = "".join(f"Shelf {n} of the store holds spare bolts.\n\n" for n in range(400))
    pump.put("raw/pump.md", f"The seal lasts.\n\n{filler}The gasket withstands brine.\n\n{filler}")
    for slug in "ab":
        pump.page(slug, "The seal suits salt water.^[raw/pump.md]")
    for respond in (judging("unsupported", "", search="brine"), judging(quote="brine")):
        assert (swept()["sent"], verdicts(pump)) == (2, ["unchecked"] * 2)
        claude.respond = respond
        claude.end_batches()
    assert (swept()["sent"], verdicts(pump)) == (0, ["supported"] * 2)


def test_a_kill_while_sending_sends_nothing_twice(pump, claude, swept):
    arrived, killed = threading.Event(), threading.Event()
    claude.on_batch = lambda batch: (arrived.set(), killed.wait(120))[0]
    process = subprocess.Popen(
        [*COMMAND, "sweep", "--batch", "--vault", pump.root], stdout=subprocess.DEVNULL
    )
    try:
        assert arrived.wait(120)
    finally:
        process.kill()
        process.wait()
        killed.set()
    assert swept()["sent"] == 0
    claude.end_batches()
    swept()
    assert (len(claude.batches), verdicts(pump)) == (1, ["supported"] * 2)


def test_a_crash_while_collecting_loses_nothing(pump, claude, swept, monkeypatch):
    swept()
    claude.end_batches()
    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "settle", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            sweep_later(pump, seconds=0)
    assert (swept()["collected"], len(claude.batches), verdicts(pump)) == (2, 1, ["supported"] * 2)


def test_the_daemon_sends_a_batch_and_collects_it_after_a_restart(pump, claude, swept, configure, watch):
    configure(SETTINGS + "[sweep]\nbatch = true\nbatch_poll = 1")
    daemon = watch(pump, judge=None)
    until(lambda: claude.batches and daemon.status.last_sweep, patience=120)
    daemon.stop()
    watch(pump, judge=None)
    claude.end_batches()
    until(lambda: time.sleep(0.2) or verdicts(pump) == ["supported"] * 2, patience=120)
    assert (len(claude.batches), [call.batched for call in claude.calls]) == (1, [True, True])


def test_only_claude_takes_batches(pump, cli):
    done = cli("sweep", "--batch", "--judge", "none", "--vault", pump.root)
    assert (done.code, "--judge claude" in done.err) == (2, True)
