"""What the local model is given to read."""

import pytest

from vault_adapter.formats.source import Source
from vault_adapter.formats.text import MARKDOWN
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.text.language import language_of
from vault_audit.judges.local.pair import Mark, claim_words
from vault_audit.judges.local.profile import profile_for, profile_named
from vault_audit.judges.local.reading import plan_reading
from vault_audit.judges.protocols import Excerpt, SupportQuestion

FILLER = "".join(f"Harbour number {n} was dredged by the council that spring.\n\n" for n in range(30))
SEAL = "The seal lasts for 900 hours."


def question(claim, *texts, **context):
    sources = [Source(f"raw/{n}.md", MARKDOWN, "", text) for n, text in enumerate(texts)]
    excerpts = tuple(Excerpt(source, ((0, len(source.text)),)) for source in sources)
    return SupportQuestion(claim, "", "", "raw/0.md", "\n".join(texts), excerpts=excerpts, **context)


def pair(asked, model=None):
    (passage,) = plan_reading(asked, model or profile_for("default")).passages
    return passage.pair


def test_frontmatter_and_menus_are_never_evidence():
    source = f"---\ntitle: {SEAL}\n---\n\n[Seal hours](/seal) | [Home](/)\n\nThe pump is blue.\n"
    assert pair(question(SEAL, source)).passage == "The pump is blue."


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "| Part | Life |\n|---|---|\n| Rotor | 5 years |\n| Seal | 900 hours |",
            "Part: Seal; Life: 900 hours",
        ),
        ("Our gasket is rubber. It lasts for 900 hours.", "Our gasket is rubber. It lasts for 900 hours."),
        (
            "Never promised:\n\n- a blue case\n- a seal for 900 hours",
            "Never promised: a blue case. a seal for",
        ),
        ("## The seal\n\nLasts for 900 hours.", "The seal: Lasts for 900 hours."),
        (f"{SEAL} That holds only in cold water.", f"{SEAL} That holds only in cold water."),
    ],
)
def test_a_sentence_comes_with_what_it_leans_on(source, shown):
    assert shown in pair(question(SEAL, f"{FILLER}{source}\n\n{FILLER}")).passage


def test_a_list_is_read_whole():
    items = ["brine", "diesel", "glycol", "slurry", "vinegar", "molasses"]
    source = f"{FILLER}The pump can move:\n\n" + "".join(f"- {item}\n" for item in items) + f"\n{FILLER}"
    passage = pair(question(f"The pump moves {', '.join(items)}.", source)).passage
    assert all(words in passage for words in ("The pump can move:", *items))


def test_prose_comes_before_code():
    source = f"```\nseal.lasts(hours=900)\n```\n\n{FILLER}{SEAL}\n"
    (passage,) = plan_reading(question(SEAL, source), profile_for("default")).passages
    assert passage.lines[0].sentence.text == SEAL


def test_a_cited_row_has_its_header_though_that_is_not_cited():
    source = Source("raw/a.md", MARKDOWN, "", "| Part | Life |\n|---|---|\n| Rotor | 5 |\n| Seal | 900 |\n")
    excerpt = Excerpt(source, (source.line_span(4, 4),))
    asked = SupportQuestion(SEAL, "", "", "", excerpt.text, excerpts=(excerpt,))
    assert pair(asked).passage == "Part: Seal; Life: 900."


def test_a_claim_may_rest_on_two_sources():
    asked = question("The seal lasts 900 hours but can crack in frost.", FILLER + SEAL, "Frost can crack it.")
    assert {SEAL, "Frost can crack it."} <= {
        line.sentence.text for line in plan_reading(asked, profile_for("default")).passages[0].lines
    }


@pytest.mark.parametrize(
    ("claim", "before", "context"),
    [
        ("Salt water", "The pump moves:", "Uses: The pump moves:"),
        ("It lasts for 900 hours.", "The seal is rubber.", "Uses: The seal is rubber."),
        (SEAL, "The pump is blue.", "Uses:"),
    ],
)
def test_a_claim_is_read_with_what_it_hangs_on(claim, before, context):
    assert pair(question(claim, SEAL, heading="Uses", before=before)).context == context


def test_a_model_without_an_adapter_is_not_given_the_heading():
    asked = question("Salt water", SEAL, heading="Uses", before="The pump moves:")
    assert pair(asked, profile_named("me/nli")).context == "The pump moves:"


def test_each_word_of_the_claim_is_marked_by_where_the_source_has_it():
    source = f"## Parts\n\n{SEAL}\n\n## Works\n\n{FILLER}"
    read = pair(question("Seals will last 900 hours of spring frost.", source))._replace(passage=SEAL)
    marks = {read.claim[start:end]: mark for start, end, mark in claim_words(read)}
    assert [marks[word] for word in ("Seals", "will", "spring", "frost")] == [
        Mark.CLAIM_SHARED,
        Mark.CLAIM_COMMON,
        Mark.CLAIM_ELSEWHERE,
        Mark.CLAIM_ABSENT,
    ]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Parameter: max_tokens; Type: int", "en"),
        ("The Museu de Arte opened in São Paulo.", "en"),
        ("Der Ofen erreicht 900 Grad.", "de"),
        ("Используйте Docker Compose для сборки", "ru"),
        ("泵每分钟输送40升水。", "zh"),
        ("ポンプは毎分40リットルを送る。", "ja"),
    ],
)
def test_languages_are_told_apart(text, language):
    assert language_of(text) == language


def test_the_model_is_chosen_by_language():
    def role(claim, source):
        return plan_reading(question(claim, source), profile_for("default")).profile.role

    german = "Die Dichtung hält 900 Stunden und wird dann ersetzt."
    assert [role(SEAL, SEAL), role(SEAL, german), role(german, SEAL)] == ["default", "languages", "languages"]
    with pytest.raises(UnavailableError, match="`is`"):
        role(SEAL, "Þéttingin endist í níu hundruð klukkustundir og þá þarf að skipta um hana.")
