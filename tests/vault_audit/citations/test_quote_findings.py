import pytest

from tests.conftest import verdicts

TALK = (
    "so the site takes a fee from every order you finish and we sold 15 units in the first week which was "
    "not a record for us honestly we asked maria to check the books and she said yes 50 units is right and "
    "then we moved on to the next thing which was the shipping"
)


@pytest.fixture
def check(wiki, audit):
    """Audit one quote. Give the finding on it, with the page's words that it marks as `words`."""

    def run(source, quote, path="raw/s.md", place="L1"):
        wiki.put(path, source)
        footnote = f'[^1]: {path} {place} — "{quote}"'
        wiki.page("p", f"So it is.[^1]\n\n{footnote}\n")
        page = audit(wiki, "p")
        [run.verdict], run.note = verdicts(page), page["citations"][0]["note"]
        for finding in page["findings"]:
            if finding["code"].startswith("quote"):
                start, end = (finding["range"][side]["column"] - 1 for side in ("start", "end"))
                return finding | {"words": footnote[start:end]}
        return None

    return run


def captions(words, automatic=True):
    """Rolling captions show each line twice, as speech recognition writes them."""
    lines, cues = [" ".join(words.split()[at : at + 8]) for at in range(0, len(words.split()), 8)], []
    for at, line in enumerate(lines):
        shown = f"{lines[at - 1]}\n{line}" if at and automatic else line if automatic else f"{line}."
        cues.append(f"00:00:{at * 3:02}.000 --> 00:00:{at * 3 + 3:02}.000\n{shown}\n")
    return "\n".join(["WEBVTT\n", *cues])


@pytest.mark.parametrize(
    ("source", "quote", "code", "words"),
    [
        ("The crew planted 64 saplings by noon.", "The crew planted 46 saplings by noon", "altered", "46"),
        ("The old wall was built by masons.", "The old wall was made by masons", "edited", "made"),
        ("The drug is not safe for children.", "The drug is … safe for children", "edited", "…"),
        ("The drug is safe for children.", "The drug is [un]safe for children", "edited", "[un]safe"),
        ("Das Mittel wirkt bei Kindern nicht.", "Das Mittel wirkt bei Kindern", "edited", "Kindern"),
        ("The dose was 20 mSv per year.", "The dose was 20 MSv per year", "altered", "MSv"),
        ("Net income was (500) for the year.", "Net income was 500 for the year", "altered", "500"),
        ("Il ponte non è aperto al traffico.", "Il ponte è aperto al traffico", "altered", "ponte è"),
        ("Thuốc này không an toàn cho trẻ em.", "Thuốc này an toàn cho trẻ em", "altered", "này an"),
        ("Lék je nebezpečný pro malé děti.", "Lék je bezpečný pro malé děti", "altered", "bezpečný"),
        ("この薬は子供にとって安全ではない。", "この薬は子供にとって安全である", "altered", "ある"),
        ("ยานี้ไม่ปลอดภัยสำหรับเด็กเล็ก", "ยานี้ปลอดภัยสำหรับเด็กเล็ก", "altered", "้ป"),
    ],
)
def test_a_finding_marks_the_words_that_differ(source, quote, code, words, check):
    finding = check(f"{source}\n", quote)
    assert (finding["code"], finding["words"], finding["place"]) == (f"quote-{code}", words, "L1")


@pytest.mark.parametrize(
    ("source", "quote", "mended"),
    [
        ("Mind. This is not a safe drug.", "safe drug", "This is not a safe drug"),
        (
            "Das Mittel wirkt bei Kindern nicht. Leider.",
            "Das Mittel wirkt",
            "Das Mittel wirkt bei Kindern nicht",
        ),
        ("It takes 3-50 hours to cool.", "50 hours to cool", "It takes 3-50 hours to cool"),
        (
            "The drug is unsafe for children.",
            "The drug is [safe] for children",
            "The drug is unsafe for children",
        ),
    ],
)
def test_the_fix_restores_what_was_cut_and_then_passes(source, quote, mended, check):
    assert check(f"{source}\n", quote)["fixes"][0]["edits"][0]["text"] == mended
    assert check(f"{source}\n", mended) is None


@pytest.mark.parametrize(
    ("quote", "severity"),
    [
        ("the site takes a cut from every order you finish", "info"),
        ("we asked maria to [audit] the books", "info"),
        ("we asked Marija to check the books", "info"),
        ("we asked Okonkwo to check the books", "warning"),
        ("we sold 50 units in the first week", "warning"),
        ("we sold 70 units in the first week", "error"),
        ("in the first week which was a record for us", "error"),
    ],
)
def test_automatic_captions_may_have_misheard(quote, severity, check):
    finding = check(captions(TALK), quote, "raw/talk.vtt", "[00:03]")
    assert finding["severity"] == severity
    assert check.verdict == ("unsupported" if severity == "error" else "partial")
    assert not [fix for fix in finding["fixes"] if "source's words" in fix["title"]]


@pytest.mark.parametrize(("quote", "severity"), [("we paid for more of them", "info"), ("come", "warning")])
def test_in_automatic_captions_a_pronoun_opens_a_sentence(quote, severity, check):
    vtt = "WEBVTT\nKind: captions\n\n00:00:03.000 --> 00:00:09.000\n"
    vtt += "the<00:00:04.000><c> orders</c> did not come we paid for more of them\n"
    quote += " we paid for more" * (quote == "come")
    assert check(vtt, quote, "raw/talk.vtt", "[00:03]")["severity"] == severity


def test_captions_that_a_person_wrote_may_be_tidied_and_their_words_are_offered(check):
    finding = check(
        captions(TALK, automatic=False), "the site takes a cut from every order", "raw/t.vtt", "[00:03]"
    )
    assert (finding["severity"], finding["fixes"][0]["title"]) == ("info", "Put in the source's words")


@pytest.mark.parametrize("turn", ["- Cancel", "&gt;&gt; Cancel", "TOM: Cancel"])
def test_a_quote_may_not_join_two_speakers(turn, check):
    srt = "1\n00:00:05,000 --> 00:00:08,000\nI think we should\n\n"
    srt += f"2\n00:00:08,000 --> 00:00:09,000\n{turn} the order?\n"
    check(srt, "I think we should cancel the order", "raw/t.srt", "[00:05]")
    assert check.verdict == "partial"


def test_a_miss_in_a_guessed_encoding_is_unchecked(check):
    source = "The café’s terrace seats 40 guests in février.\n".encode("cp1252")
    assert check(source, "Die Terrasse bleibt über den Winter geschlossen") is None
    assert (check.verdict, "UTF-8" in check.note) == ("unchecked", True)
    assert check(source, "terrace seats 60 guests in")["code"] == "quote-altered"
    assert check(source, "nobody is served after midnight")["code"] == "quote-not-found"


def test_a_title_in_quote_marks_supports_nothing(check):
    check("# Crossings of the fens\n\nThe bridge is old.\n", "Crossings of the fens", place="")
    assert check.verdict == "unchecked"


def test_all_of_a_large_source_is_searched(check):
    book = "".join(
        f"Entry {n}: the lid of a kiln must stay shut, and staff check that.\n" for n in range(7000)
    )
    book += "The staff must leave the kiln\nlid shut before they check 40 pots.\n"
    assert check(book, "Entry 12: the lid … leave the kiln lid shut before they check", place="") is None
    finding = check(book, "The staff must leave the kiln lid shut before they check 41 pots", place="")
    assert (finding["code"], finding["place"]) == ("quote-altered", "L7001-7002")
