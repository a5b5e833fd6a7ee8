import pytest

from tests.conftest import citing, verdicts
from vault_audit.judges.local.judge import LocalJudge
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.settings import LocalSettings
from vault_audit.judges.protocols import SupportQuestion

pytestmark = pytest.mark.model

SOURCE = "The pump moves 40 litres a minute. It must not run dry. The seal lasts for 900 hours.\n"


class NoCache:
    def get(self, key):
        return None

    def put(self, key, value):
        pass


@pytest.fixture(scope="module")
def judge():
    model = LocalModel(LocalSettings())
    yield LocalJudge(model, NoCache())
    model.close()


def answer_to(judge, claim, source=SOURCE, **context):
    return judge.support([SupportQuestion(claim, "", "", "", source, **context)])[0]


@pytest.mark.parametrize(
    ("claim", "source", "context"),
    [
        ("The pump moves 40 litres each minute.", SOURCE, {}),
        ("Seal life: 900 hours", SOURCE, {}),
        (
            "Part: Seal; Lifetime: 900 hours",
            "| Part | Life |\n|---|---|\n| Rotor | 5 years |\n| Seal | 900 hours |",
            {},
        ),
        ("Brine", "The pump moves water, brine and diesel.", {"before": "The pump can move:"}),
    ],
)
def test_rewordings_fragments_and_rows_pass(claim, source, context, judge):
    assert answer_to(judge, claim, source, **context).verdict == "supported"


@pytest.mark.parametrize(
    ("source", "claim", "words"),
    [
        (SOURCE, "The seal lasts for 200 hours.", "200"),
        (SOURCE, "The pump moves 40 litres a minute on solar power.", "solar"),
        ("The deck is repainted every 8 years.", "The deck is repainted every 8 months.", "months"),
        ("Traffic rose by 12% once the toll ended.", "Traffic fell by 12% once the toll ended.", "fell"),
        ("The rotor is steel. The seal is rubber.", "The seal is made of steel.", "steel"),
    ],
)
def test_a_flag_points_at_the_words_at_fault(source, claim, words, judge):
    answer = answer_to(judge, claim, source)
    (marked,) = answer.unsupported_words
    assert answer.verdict == ("unsupported" if answer.contradicted else "partial")
    assert words in marked and len(marked) < len(claim) / 2
    assert answer.quote in source


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (SOURCE, "The pump may safely run dry."),
        (SOURCE, "The rotor lasts for 900 hours."),
        ("The steel cables may need replacing soon.", "The steel cables must be replaced soon."),
    ],
)
def test_another_subject_or_a_dropped_hedge_does_not_pass(source, claim, judge):
    assert answer_to(judge, claim, source).verdict != "supported"


def test_commentary_is_left_alone(judge):
    assert answer_to(judge, "Such pumps are worth a second look.").verdict == "unchecked"


def test_a_sentence_with_other_citations_is_not_flagged_for_what_one_source_lacks(judge):
    question = SupportQuestion("The harbour at Bergen froze in 1941.", "", "", "", SOURCE, jointly=True)
    assert judge.support([question])[0].verdict == "unchecked"


def test_other_languages_are_judged_also_across_languages(judge):
    source = "Насос качает сорок литров в минуту. Его нельзя включать без воды."
    claims = [
        "Без воды насос включать запрещено.",
        "The pump moves forty litres a minute.",
        "Насос качает сорок литров в час.",
    ]
    answers = judge.support([SupportQuestion(claim, "", "", "", source) for claim in claims])
    assert [answer.verdict for answer in answers[::2]] == ["supported", "unsupported"]
    assert answers[1].score > 0.5


def test_a_true_quote_does_not_save_a_claim_that_contradicts_it(pump, audit):
    pump.page(
        "p", citing().replace("The pump moves 40 litres a minute.", "The pump moves 90 litres a minute.")
    )
    page = audit(pump, "p", judge="local")
    assert (verdicts(page), page["coverage"]["flagged"]) == (["supported"], 1)


def test_an_idle_model_is_released_and_loads_again():
    model = LocalModel(LocalSettings(release_after=0))
    pair = [("The kiln is hot.", "The kiln is cold.")]
    assert model.entail(pair)[0].contradict > 0.9
    assert (model.release_if_idle(), model.is_loaded) == (True, False)
    assert model.entail(pair)[0].contradict > 0.9


STEPS = """To remove a guest:

1. On the Guests tab, find the guest.
2. On the confirmation dialog, click Remove.

To remove a room:

1. On the Rooms tab, find the room.
2. On the confirmation dialog, click Delete.

Requests from a client time out after 120 seconds.
A build waits up to 30 minutes for small workloads, and 120 minutes for large workloads.
If you have a travel policy, your existing bookings are not automatically tagged with your policy.
"""


@pytest.mark.parametrize(
    ("text", "worst"),
    [
        ("Do it so:\n\n1. On the confirmation dialog, click Remove.", None),
        ("| Workload | Request timeout |\n|---|---|\n| Large | 120 minutes |", None),
        (
            "If you have a travel policy, your new bookings are automatically tagged with your policy.",
            "warning",
        ),
        ("If you have a travel policy, your existing bookings are automatically tagged with it.", "warning"),
    ],
)
def test_a_like_sentence_about_another_case_is_no_ground_for_an_error(text, worst, wiki, audit):
    wiki.put("raw/steps.md", STEPS)
    wiki.page("p", f"{text}\n\n^[raw/steps.md]\n")
    severities = [each["severity"] for each in audit(wiki, "p", judge="local")["findings"]]
    assert [severity for severity in severities if severity != "info"] == [worst] * bool(worst)


@pytest.mark.parametrize(
    ("above", "flagged"),
    [
        ("## When to use a hand pump", False),
        ("Use a hand pump when:", False),
        ("**Call the maker if:**", False),
        ("## What the well is like", True),
        ("## When the well was dug", True),
        ("## When to use a hand pump\n\nThe facts are:", True),
    ],
)
def test_a_listed_condition_is_not_taken_for_a_statement(above, flagged, wiki, audit):
    wiki.put("raw/well.md", "The well is connected to the mains. Its water is clean.\n")
    items = "- The well is not connected to the mains.\n- The water is dirty and unsafe.\n"
    wiki.page("p", f"{above}\n\n{items}\n^[raw/well.md]\n")
    coverage = audit(wiki, "p", judge="local")["coverage"]
    assert (coverage["flagged"], coverage["unchecked"]) == ((2, 0) if flagged else (0, 2))
