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
