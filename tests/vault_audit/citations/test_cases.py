import re
import tomllib
from pathlib import Path

import pytest

from tests.conftest import PROJECT, citing, codes, verdicts

CASES = [
    case
    for name in ("cases.toml", "field.toml")
    for case in tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))["case"]
]
SPELLINGS = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("right", SPELLINGS)
def test_signs_figures_and_symbols_however_they_are_spelled(right, wiki, audit):
    pairs = SPELLINGS[right]
    for number, (source, _) in enumerate(pairs):
        wiki.put(f"raw/s{number}.md", source + "\n")
    notes = [f'So.[^{n}]\n\n[^{n}]: raw/s{n}.md L1 — "{quote}"\n' for n, (_, quote) in enumerate(pairs)]
    wiki.page("p", "\n".join(notes))
    allowed = ("partial", "unsupported") if right == "flagged" else (right,)
    got = zip(pairs, verdicts(audit(wiki, "p")), strict=True)
    assert [(pair, verdict) for pair, verdict in got if verdict not in allowed] == []


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case, wiki, audit):
    files = case.get("files", {}) | ({"raw/ID.md": case["source"]} if "source" in case else {})
    for path, text in files.items():
        wiki.put(path.replace("ID", "c001"), text.replace("ID", "c001").encode(case.get("encoding", "utf-8")))
    body = case.get("page") or f"The source says so.[^1]\n\n[^1]: {case['footnote']}\n"
    wiki.page("subject", body.replace("ID", "c001"))
    page = audit(wiki, "subject")
    assert len(verdicts(page)) == len(case["expect"])
    assert all(got in allowed for got, allowed in zip(verdicts(page), case["expect"], strict=True))
    assert "finding" not in case or case["finding"] in codes(page)


@pytest.mark.parametrize("form", ['L1 — \\"{}\\"', 'L1 — ""{}""', 'L 1 — "{}"'])
def test_odd_marks_and_ranges_are_read_and_mended(form, wiki, audit, cli):
    wiki.put("raw/s.md", "Intro.\nThe pump moves 40 litres.\n")
    wiki.page("p", f"So.[^1]\n\n[^1]: raw/s.md {form.format('The pump moves 40 litres')}\n")
    assert "quote-moved" in codes(audit(wiki, "p"))
    cli("fix", "p", "--safe", "--judge", "none", "--vault", wiki.root)
    assert verdicts(audit(wiki, "p")) == ["supported"]


@pytest.mark.model
def test_the_example_vault_has_just_the_faults_that_its_readme_lists(example, cli):
    listed = re.findall(
        r"^\| (\w+) \| (\d+) \| `([\w-]+)`", (PROJECT / "examples/README.md").read_text(), re.M
    )
    pages = cli("audit", "--all", "--vault", example.root, "--format", "json").json["pages"]
    found = [(Path(page["path"]).stem, str(f["line"]), f["code"]) for page in pages for f in page["findings"]]
    assert sorted(found) == sorted(listed)


@pytest.mark.parametrize(
    ("spoken", "quoted", "verdict"),
    [
        (
            "the site takes 10 from every order you finish",
            "the site takes 10% from every order you finish",
            "partial",
        ),
        (
            "the site takes 10 from every order you finish",
            "the site takes 20% from every order you finish",
            "unsupported",
        ),
        ("я взял не знаю пять дней отпуска в июле", "я взял пять дней отпуска в июле", "partial"),
        ("я не взял пять дней отпуска в июле", "я взял пять дней отпуска в июле", "unsupported"),
    ],
)
def test_repairs_of_speech_are_not_accusations(spoken, quoted, verdict, wiki, audit):
    wiki.put("raw/talk.vtt", f"WEBVTT\n\n00:00:05.000 --> 00:00:09.000\n{spoken}\n")
    wiki.page("p", f'So.[^1]\n\n[^1]: raw/talk.vtt [00:05] — "{quoted}"\n')
    assert verdicts(audit(wiki, "p")) == [verdict]


def test_literal_quotes_forgive_only_whitespace(pump, audit, configure):
    pump.page("p", citing().replace("The pump", "the pump"))
    assert verdicts(audit(pump, "p")) == ["supported"]
    configure('quotes = "literal"')
    assert verdicts(audit(pump, "p")) == ["partial"]


@pytest.mark.parametrize(
    ("sentence", "reported"),
    [
        ("It moves 47 litres a minute.", True),
        ("It moves forty litres, for 900 hours.", False),
        ("It moves about 41 litres.", False),
        ("It moves about 47 litres.", True),
        ("It has 3 parts.", False),
        ("It needs Python 3.12.", False),
        ("See [[Report 47]].", False),
    ],
)
def test_figures_beside_a_citation(sentence, reported, pump, audit):
    pump.page("p", citing().replace("The pump moves 40 litres a minute.", sentence))
    page = audit(pump, "p")
    assert ("figure-not-in-source" in codes(page)) == reported
    assert verdicts(page) == ["supported"]


@pytest.mark.parametrize(
    ("source", "sentence", "reported"),
    [
        ("It ran in 1998-99.", "It ran until 1999.", False),
        ("It ran in 1998-99.", "It ran until 1997.", True),
        ("It opened on 03/15/19.", "It opened in 2019.", False),
        ("He was born in 1987.", "He is a child of the 1980s.", False),
        ("Three out of four agreed.", "Of those, 75% agreed.", False),
        ("Three out of four agreed.", "Of those, 85% agreed.", True),
        ("It has 12&nbsp;000 seats.", "It has 12,000 seats.", False),
        ("The rate is 1e-5.", "The rate is 0.00001.", False),
        ("It has 1.5 × 10^6 rows.", "It has 1.5 million rows.", False),
        ("In the nineteenth century.", "In the 19th century.", False),
        ("It is encrypted.", "It follows ISO 27001, 24/7, as Smith et al. (2021) say.", False),
        ("It has 70 billion weights.", "The 13B model is large.", True),
        ("The wall is 25 metres long.", "The wall is 40m long.", True),
        ("The wall is 40 metres long.", "The wall is 40m long.", False),
    ],
)
def test_figures_that_the_source_writes_otherwise(source, sentence, reported, wiki, audit):
    wiki.put("raw/s.md", source + "\n")
    wiki.page("p", f"{sentence}[^1]\n\n[^1]: raw/s.md L1 [synthesis] — all of it\n")
    assert ("figure-not-in-source" in codes(audit(wiki, "p"))) == reported


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("The dam was built in 1931.", 1),
        ("It is strong.[^1] The dam was built in 1931.", 1),
        ("The dam was built in 1931.[^1]", 0),
        ("## The dam of 1931 and its builders\n\nWas the dam built in 1931?", 0),
        ("I think the dam of 1931 is ugly.", 0),
        ("[[2023-dam]], [[1931-flood]], [[the-weir]], [[the-lock]]", 0),
        ("- [[Dam]] — built in 1931", 0),
        ("```\nThe dam was built in 1931.\n```", 0),
    ],
)
def test_uncited_claims_by_the_plain_rule(text, claims, pump, audit):
    pump.page("p", f"{text}\n\n{citing()}")
    assert codes(audit(pump, "p")).count("uncited-claim") == claims


def test_a_character_class_is_no_undefined_footnote(wiki, audit):
    wiki.page("p", "Match [^0-9] or [^A-Za-z_], as shown.[^note]\n")
    assert [finding["message"] for finding in audit(wiki, "p")["findings"]] == ["[^note] has no definition."]


def test_a_plain_vault_asks_for_no_citations(folder, audit):
    folder.put("note.md", "The dam was built in 1931.\n")
    assert audit(folder, "note")["findings"] == []


@pytest.mark.parametrize(
    ("junk", "litres", "verdict"),
    [
        (b"\0 A bullet.", 40, "supported"),
        (b"\0 A bullet.", 41, "unsupported"),
        (b"\0\1\0\0" * 50, 40, "source-missing"),
        (b"\0\xff\xfe\x81" * 5, 40, "source-missing"),
    ],
)
def test_a_stray_zero_byte_does_not_make_a_source_binary(junk, litres, verdict, wiki, audit):
    wiki.put("raw/pump.md", b"# Pump\n\nThe pump moves 40 litres a minute.\n\nIt is in the yard.\n" + junk)
    wiki.page("p", citing(litres))
    assert [citation["verdict"] for citation in audit(wiki, "p")["citations"]] == [verdict]
