"""What the local model is given to read."""

import pytest

from vault_adapter.formats.source import Source
from vault_adapter.formats.text import MARKDOWN
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.text.language import language_of
from vault_audit.judges.local.profile import profile_for
from vault_audit.judges.local.reading import plan_reading
from vault_audit.judges.protocols import Excerpt, SupportQuestion

FILLER = "".join(f"Harbour number {n} was dredged by the council that spring.\n\n" for n in range(30))
SEAL = "The seal lasts for 900 hours."


def question(claim, *texts, before="", description="", format=MARKDOWN):
    sources = [Source(f"raw/{n}.md", format, "", text) for n, text in enumerate(texts)]
    excerpts = tuple(Excerpt(source, ((0, len(source.text)),)) for source in sources)
    return SupportQuestion(
        claim, description, "", "raw/0.md", "\n".join(texts), excerpts=excerpts, before=before
    )


def pairs(asked):
    reading = plan_reading(asked, profile_for("default"))
    return [reading.pair(passage) for passage in reading.passages]


def test_frontmatter_and_menus_are_never_evidence():
    source = f"---\ntitle: {SEAL}\n---\n\n[Seal hours](/seal) | [Home](/)\n\nThe pump is blue.\n"
    assert pairs(question(SEAL, source)) == [("The pump is blue.", SEAL)]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            "| Part | Life |\n|---|---|\n| Rotor | 5 years |\n| Seal | 900 hours |",
            "Part: Seal; Life: 900 hours",
        ),
        ("Our gasket is rubber. It lasts for 900 hours.", "Our gasket is rubber. It lasts for 900 hours."),
        ("Never promised:\n\n- a blue case\n- a seal for 900 hours", "Never promised: a seal for 900 hours."),
    ],
)
def test_a_sentence_comes_with_what_it_leans_on(source, shown):
    assert shown in pairs(question(SEAL, f"{FILLER}{source}\n\n{FILLER}"))[0][0]


def test_a_cited_row_has_its_header_though_that_is_not_cited():
    source = Source("raw/a.md", MARKDOWN, "", "| Part | Life |\n|---|---|\n| Rotor | 5 |\n| Seal | 900 |\n")
    excerpt = Excerpt(source, (source.line_span(4, 4),))
    asked = SupportQuestion(SEAL, "", "", "", excerpt.text, excerpts=(excerpt,))
    assert pairs(asked) == [("Part: Seal; Life: 900.", SEAL)]


def test_each_of_a_claims_sources_is_read():
    first = "".join(f"The seal of model {n} lasts for 900 hours in cold water.\n\n" for n in range(40))
    assert "A seal can crack." in pairs(question(SEAL, first, f"{FILLER}A seal can crack."))[-1][0]


def test_a_fragment_is_read_with_its_lead_in():
    assert pairs(question("Salt water", SEAL, before="The pump moves:"))[0][1] == "The pump moves: Salt water"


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
