import pytest

from tests.conftest import verdicts

SURVEY = """# Fen survey

The footbridge at Marlow Fen was rebuilt in 1987 after a flood.
Its deck carries 340 walkers on an average day. The engineers did not replace the northern pier.
Die Brücke wurde im Winter für drei Wochen gesperrt.
这座桥每天有三百四十名行人通过。
"""
TRUE = "its deck carries 340 walkers on an average day"
INVENTED = "nobody has ever oiled the hinges of either gate"
NOTE = "\n\n[^1]: raw/fen.md\n"
PRESENTED = {
    "says that": f'The survey says that "{{}}".[^1]{NOTE}',
    "according to": "According to the survey, “{}.”^[raw/fen.md]\n",
    "speaker last": '"{}," wrote the surveyor.^[raw/fen.md]\n',
    "single marks": "Reed writes: ‘{}’.^[raw/fen.md]\n",
    "German": "Im Bericht heißt es: „{}“.^[raw/fen.md]\n",
    "Russian": "Автор пишет: «{}».^[raw/fen.md]\n",
    "Chinese": "报告指出：「{}」。^[raw/fen.md]\n",
    "HTML": "The survey states <q>{}</q>.^[raw/fen.md]\n",
    "entities": "The survey states &quot;{}&quot;.^[raw/fen.md]\n",
    "a sentence alone": f'"{{}}."[^1]{NOTE}',
    "a later marker": 'The survey says "{}".\nIt is a short report.^[raw/fen.md]\n',
    "the page's sources": '---\nsources: [raw/fen.md]\n---\nThe survey concludes that "{}".\n',
    "a block quote": f"> {{}}.[^1]{NOTE}",
    "a block quote with an inline marker": "> {}.^[raw/fen.md]\n",
    "an introduced block quote": "---\nsources: [raw/fen.md]\n---\nThe surveyor wrote:\n\n> {}.\n",
    "a block quote with its author": f"> {{}}.\n> — A. Reed[^1]{NOTE}",
    "a place after the marks": '---\nsources: [raw/fen.md]\n---\n> "{}." (§2.1, p. 4)\n',
    "a place before the stop": f"> {{}} (p. 4).[^1]{NOTE}",
    "a list item": '- Reed notes that "{}".^[raw/fen.md]\n',
}


@pytest.fixture
def found(folder, audit):
    """Audit a page, and give each finding on a quote as its code and the words that it marks."""
    folder.put("raw/fen.md", SURVEY)

    def run(text):
        folder.put("wiki/p.md", text)
        run.page = audit(folder, "p")
        lines, marked = text.split("\n"), []
        for finding in run.page["findings"]:
            start, end = finding["range"]["start"], finding["range"]["end"]
            if finding["code"].startswith(("quote", "figure")):
                marked.append(
                    (finding["code"], lines[start["line"] - 1][start["column"] - 1 : end["column"] - 1])
                )
        return marked

    return run


@pytest.mark.parametrize("form", PRESENTED)
def test_a_quotation_gets_the_codes_of_a_quote(form, found):
    page = PRESENTED[form]
    assert found(page.format(TRUE)) == []
    assert found.page["coverage"]["supported"] == 1
    assert found(page.format(TRUE.replace("340", "430"))) == [("quote-altered", "430")]
    assert found(page.format(INVENTED)) == [("quote-not-found", INVENTED)]
    assert found.page["coverage"]["flagged"] == 1
    assert set(verdicts(found.page)) <= {"unsupported"}


@pytest.mark.parametrize(
    "text",
    [
        'The so-called "long road over the wet ground" was rebuilt after a flood.',
        'Reed wrote "A Short History of the Eastern Crossings" after the flood.',
        'Visitors ask things like "is the bridge open on a Sunday?" or "where do we leave the car?".',
        'Click "Show all of the older crossings" to see the bridge.',
        'If a walker says "the deck feels loose to me today", the warden shuts the bridge.',
        'The bridge is a "good enough for now" repair.',
        '- **Sign**: "Its deck carries many walkers on an average day"',
        "> **Note:** A flood is the reason why the crossing had to be built again.",
        "> After a flood, engineers rebuilt Marlow's footbridge but kept one northern support.",
        "> [!tip]\n> Nobody has ever oiled the hinges of either gate.",
        'The log has `"nobody has ever oiled the hinges"`, as the survey says.',
        'The engineers chose not to "replace the northern pier" at all.',
        "Die sogenannte „alte Brücke über das Moor“ ist gesperrt.",
    ],
)
def test_terms_titles_examples_and_asides_are_not_accused(text, found):
    assert found(f"{text}^[raw/fen.md]\n") == []


def test_words_that_nearly_match_are_a_quotation_without_being_presented(found):
    text = 'One thing stands out, "the engineers did replace the northern pier", in the end.^[raw/fen.md]\n'
    assert found(text) == [("quote-altered", "did replace")]


def test_a_cut_negation_is_reported_unless_the_sentence_keeps_it(found):
    assert found('The survey says that they did "replace the northern pier".^[raw/fen.md]\n') == [
        ("quote-edited", "replace")
    ]
    assert found('The survey says that they did not "replace the northern pier".^[raw/fen.md]\n') == []


def test_a_true_quotation_does_not_vouch_for_the_rest_of_its_sentence(found):
    assert found(f'The bridge was built by the army as a prison, and "{TRUE}".^[raw/fen.md]\n') == []
    assert verdicts(found.page) == ["unchecked"]


def test_an_absent_quotation_proves_nothing_while_a_source_is_missing(found):
    assert found(f'The survey says "{INVENTED}".[^1][^2]{NOTE}[^2]: raw/gone.md\n') == []
    assert "unsupported" not in verdicts(found.page)


def test_a_quotation_at_other_lines_is_moved(found):
    assert found(f'The survey says "{TRUE}".[^1]\n\n[^1]: raw/fen.md L1\n') == [("quote-moved", "L1")]


def test_the_fix_puts_in_the_words_and_keeps_the_marks_and_the_stop(found):
    found('Reed writes: "The engineers did replace the northern pier."^[raw/fen.md]\n')
    [[fix]] = [finding["fixes"] for finding in found.page["findings"]]
    [edit] = fix["edits"]
    assert edit["text"] == "The engineers did not replace the northern pier"
    assert (edit["range"]["start"]["column"], edit["range"]["end"]["column"]) == (15, 58)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "==The deck is wide. It is== ==**built of oak**====. It lasts.==",
            '> "It is built of oak. It lasts."',
        ),
        ("สะพานนี้สร้างใหม่หลังน้ำท่วมครั้งใหญ่", 'เรียกกันว่า "สะพานสร้างใหม่" มานาน'),
        (SURVEY, 'It is "the footbridge rebuilt after a flood" of local legend.'),
    ],
)
def test_highlights_and_words_that_are_only_picked_out_raise_no_alarm(source, text, found, folder):
    folder.put("raw/other.md", source)
    assert found(f"---\nsources: [raw/other.md]\n---\n{text} (p. 1)\n") == []


@pytest.mark.parametrize(
    "quoted",
    [
        '> *“{}”* — Reed, "Fens of old"',
        "> {}. (Reed, chapter 2)",
        '> "{}" — Ann Reed, 12 May 2029',
        '> "{}."\n> — Surveyor, 2029',
        "> {}. — A. Reed, surveyor",
        '> "rebuilt in 1987 after a flood" (§1)\n> "{}" (§2)',
    ],
)
def test_a_place_or_a_speaker_after_a_block_quote_is_not_part_of_it(quoted, found):
    page = f"---\nsources: [raw/fen.md]\n---\n{quoted}\n"
    assert found(page.format(TRUE)) == []
    assert found(page.format(TRUE.replace("340", "430"))) == [("quote-altered", "430")]


def test_a_figure_after_a_block_quote_is_still_a_claim(found):
    page = f'---\nsources: [raw/fen.md]\n---\n> "{TRUE}." — And 950 on Sundays\n'
    assert found(page) == [("figure-not-in-source", "950")]
