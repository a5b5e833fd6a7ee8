import pytest

from vault_audit.citations import places
from vault_audit.core.text.terms import terms
from vault_workflows.audit.shown_passage import pick

SOURCE = """# Kiln

The shop opens at nine. The damper sits behind the chimney. It must stay shut during cooling.
Glazes are kept dry. Shelves need a coat of wash.

Once the controller has faulted, it will:

- cut the power
- sound a buzzer
"""


@pytest.mark.parametrize(
    ("claim", "read_up_to", "shown"),
    [
        ("Keep glazes dry.", "wash.", "Glazes are kept dry."),
        (
            "The shop opens at nine, and shelves need wash.",
            "wash.",
            "The shop opens at nine. … Shelves need a coat of wash.",
        ),
        (
            "The damper must stay shut during cooling.",
            "wash.",
            "The damper sits behind the chimney. It must stay shut during cooling.",
        ),
        (
            "A faulted controller makes things safe.",
            "it will:",
            "Once the controller has faulted, it will:\ncut the power\nsound a buzzer",
        ),
    ],
)
def test_of_all_that_was_read_the_sentences_on_the_claim_are_shown(wiki, claim, read_up_to, shown):
    wiki.put("raw/kiln.md", SOURCE)
    sources = wiki.workspace().sources
    read = places.passage_at(sources.read("raw/kiln.md"), [(0, SOURCE.index(read_up_to) + len(read_up_to))])
    picked = pick(sources, read, set(terms(claim)))
    assert picked.text == shown
    assert [word for start, end in picked.place.spans for word in SOURCE[start:end].split()] == shown.replace(
        "…", ""
    ).split()


def shown_of(wiki, name, text, claim, topic=""):
    wiki.put(name, text)
    sources = wiki.workspace().sources
    source = sources.read(name)
    read = places.passage_at(source, [(0, len(source.text))])
    return pick(sources, read, set(terms(claim)), set(terms(topic))).text


STUDIO = """# Glazes

Stir the bucket before each use. It can be sieved through a fine mesh.

Weigh the powder like this:

Recipe

# Visitors

The bucket by the door is for umbrellas. Keep out of the kiln room.

# Children

Keep out of the cellar.
"""


@pytest.mark.parametrize(
    ("claim", "topic", "shown"),
    [
        ("Stir the bucket before each use, by the door.", "", "Stir the bucket before each use."),
        ("A fine mesh sieves it.", "", "It can be sieved through a fine mesh."),
        ("Weigh the powder.", "", "Weigh the powder like this:"),
        ("Keep out.", "Visitors", "Keep out of the kiln room."),
        ("Keep out.", "Children", "Keep out of the cellar."),
    ],
)
def test_a_word_in_common_adds_nothing_and_the_claims_heading_decides_a_tie(wiki, claim, topic, shown):
    assert shown_of(wiki, "raw/studio.md", STUDIO, claim, topic) == shown


def test_a_line_of_captions_comes_with_the_speech_around_it(wiki):
    lines = ["so then we let the", "big kiln cool", "for two whole days"]
    cues = "".join(f"00:{n}0.000 --> 00:{n}9.000\n{line}\n\n" for n, line in enumerate(lines))
    assert (
        shown_of(wiki, "raw/talk.vtt", f"WEBVTT\n\n{cues}", "The kiln cools.").split()
        == " ".join(lines).split()
    )
