import random

import pytest

from tests.conftest import NO_MODEL
from vault_adapter.errors import CitewatchError
from vault_workflows.audit.ask import ask_about
from vault_workflows.audit.sample import wilson

BY_WORD = """
reply = answers(request)
for answer, (_, _, words) in zip(reply["answers"], claims_in(request)):
    answer["verdict"] = "contradicted" if "brittle" in words else "supported"
print(json.dumps(reply))
"""


@pytest.fixture
def sampled(pump, program, cli):
    """300 claims, of which the 60 in one folder are false."""
    program.script(BY_WORD)
    for page in range(30):
        name, word = (f"bad/p{page}", "brittle") if page < 6 else (f"good/p{page}", "durable")
        pump.page(name, "\n\n".join(f"The seal is {'very ' * n}{word}.^[raw/pump.md]" for n in range(10)))
    pump.page("gone", "The valve is strong.^[raw/absent.md]")
    return lambda *flags: cli(
        "audit", "--all", "--vault", pump.root, "--judge", "command", "--sample", *flags
    )


def test_a_sample_takes_few_calls_writes_nothing_and_is_paid_for_once(sampled, pump, program):
    before, found = pump.snapshot(), sampled(100, "--format", "json").json
    assert (found["drawn"], found["claims"], found["left_out"], len(program.requests)) == (100, 300, 1, 2)
    assert found["unbacked"]["low"] < found["flagged"] / 100 < found["unbacked"]["high"] < 0.45
    assert [(one["folder"], one["drawn"]) for one in found["folders"]] == [
        ("wiki/pages/bad", found["flagged"])
    ]
    assert (found["rest"]["claims"], found["rest"]["program_calls"]) == (200, 4)
    said = sampled(100).out
    assert all(words in said for words in ("95% confidence", "wiki/pages/bad/:", "about 4 runs"))
    assert (len(program.requests), pump.snapshot()) == (2, before)


def test_what_was_not_answered_widens_the_interval(sampled, program, configure):
    configure(NO_MODEL + program.settings + "[budget]\ndaily_program_calls = 1")
    found = sampled(300, "--format", "json").json
    assert found["undecided"] == 240
    assert found["unbacked"]["low"] <= 0.2 < 0.8 <= found["unbacked"]["high"]


@pytest.mark.parametrize("flags", [("p",), ("--all", "--estimate"), ("--all", "--format", "sarif")])
def test_a_sample_is_of_the_whole_vault(flags, pump, cli):
    done = cli("audit", "--sample", 5, "--vault", pump.root, *flags)
    assert (done.code, "--all" in done.err) == (2, True)


@pytest.mark.parametrize(("false", "population", "size"), [(120, 1000, 200), (30, 3000, 200), (40, 250, 200)])
def test_the_interval_holds_the_truth_about_95_times_in_100(false, population, size):
    draw, held = random.Random(1), 0
    for _ in range(1000):
        hits = sum(claim < false for claim in draw.sample(range(population), size))
        low, high = wilson(hits, size, population)
        held += low <= false / population <= high
    assert 925 <= held <= 985


def test_one_claim_can_be_asked_about_alone(pump, program):
    pump.page("p", "The seal is durable.^[raw/pump.md]\n\nThe seal is tough.^[raw/pump.md]")
    ws = pump.workspace("command")
    page = ws.vault.read_page("wiki/pages/p.md")
    assert [one.status for one in ask_about(ws, page, (3, 3)).claims] == ["supported", "unchecked"]
    assert program.asked == [["The seal is durable."]]
    with pytest.raises(CitewatchError, match="No large model"):
        ask_about(pump.workspace("local"), page, (3, 3))
