"""What code passes by itself: a sentence of the source, or of the claim's own quote."""

import pytest

SEAL = "The seal lasts for 900 hours."


@pytest.fixture
def status(folder, cli):
    """The status of a page's last claim, which cites the source."""

    def audit(source, page, suffix="md", quote=""):
        folder.put(f"raw/s.{suffix}", source + "\n")
        folder.put("wiki/p.md", f"{page}[^1]\n\n[^1]: raw/s.{suffix}{quote and f' — “{quote}”'}\n")
        done = cli("evidence", "p", "--vault", folder.root, "--judge", "none", "--format", "json")
        return done.json["claims"][-1]["status"]

    return audit


@pytest.mark.parametrize(
    ("source", "page"),
    [
        (f"The pump is blue. {SEAL} It is cheap.", SEAL),
        ("The **seal** lasts\nfor [900 hours](https://example.org/seal).", "the seal lasts for 900 hours"),
        ("The pump’s seal isn’t made of rubber.", "The pump's seal isn't made of rubber."),
        ("泵是蓝色的。密封件可使用900小时。", "密封件可使用900小时。"),
        ("Dælan er blá. Þéttingin endist í 900 klukkustundir.", "Þéttingin endist í 900 klukkustundir."),
        (
            "| Part | Life |\n|---|---|\n| Main seal | 900 hours |",
            "| Part | Life |\n|-|-|\n| Main seal | 900 hours ",
        ),
        ("However, seals also last for nine hundred hours.", SEAL),
        ("The seal (a ring of rubber) lasts for 900 hours.", SEAL),
        ("The seal lasts for 900 hours, and the rotor for 600.", SEAL),
        ("The seal is rubber. It lasts for 900 hours.", SEAL),
        (f"## Wear\n\n{SEAL}", f"**Wear:** {SEAL}"),
        ("The seal is rubber. It lasts for 900 hours.", "The seal is rubber. It lasts for 900 hours."),
        ("The pump can move:\n\n- Hot salt water", "The pump can move:\n\n- Hot salt water"),
    ],
)
def test_a_sentence_of_the_source_is_passed(source, page, status):
    assert status(source, page) == "supported"


@pytest.mark.parametrize("suffix", ["md", "txt"])
@pytest.mark.parametrize(
    "source",
    [
        "It is not true that the seal lasts for 900 hours.",
        "It is not true that\nThe seal lasts for 900 hours.",
        "Some say the seal lasts for 900 hours.",
        "If it is oiled, the seal lasts for 900 hours.",
        "The seal lasts for 900 hours only in the laboratory.",
        "The seal lasts for 900 hours in cold water.",
        "The seal lasts for 900 hours, and not a soul believes it.",
        "The seal (if oiled) lasts for 900 hours.",
        "The seal lasts (in theory) for 900 hours.",
        "The seal lasts for 900 hours, which is a lie.",
        "The new seal lasts for 900 hours.",
        "The seal lasts for 900 hours?",
        "The seal housing is steel. It lasts for 900 hours.",
        "The rotor turns the seal. It lasts for 900 hours.",
        f"~~{SEAL}~~",
        f"{SEAL} This is false.",
        f"## Myths\n\n{SEAL}",
        f"We could not confirm these:\n\n- {SEAL}",
        f"We could not confirm this:\n\n{SEAL}",
        f"Critics claim: {SEAL}",
    ],
)
def test_what_the_source_denies_doubts_or_limits_is_not_passed(source, suffix, status):
    assert status(source, SEAL, suffix) != "supported"


@pytest.mark.parametrize(
    ("source", "page"),
    [
        ("The seal is rubber. It lasts for 900 hours.", "The motor is new. It lasts for 900 hours."),
        ("The pump can move:\n\n- Hot salt water", "The pump cannot move:\n\n- Hot salt water"),
        ("The pump rarely moves:\n\n- Hot salt water", "The pump moves:\n\n- Hot salt water"),
        ("The pump may move:\n\n- Hot salt water", "The pump moves:\n\n- Hot salt water"),
        (f"## Old pump\n\n{SEAL}\n\n## New pump\n\nIt is blue.", f"## New pump\n\n{SEAL}"),
        ("| Part | Life |\n|---|---|\n| Main seal | 900 |", "| Part | Price |\n|-|-|\n| Main seal | 900 "),
        (f"---\ntitle: {SEAL}\n---\n\nThe pump is blue.", SEAL),
        (f"<!-- {SEAL} -->\n\nThe pump is blue.", SEAL),
        (f"## Pump A\n\n{SEAL}\n\n## Pump B\n\nIt is blue.", f"## Pump B\n\n{SEAL}"),
        ("The old pump can move:\n\n- Hot salt water", "The new pump can move:\n\n- Hot salt water"),
        ("## Not supported\n\n- Hot salt water.", "## Supported\n\n- Hot salt water."),
        ("## Limitations\n\n- Hot salt water", "## Features\n\n- Hot salt water"),
        ("Pass `-f` to drain the whole pump.", "Pass `-F` to drain the whole pump."),
        (SEAL, f"## Myths\n\n{SEAL}"),
        ("The dog bit the old postman.", "The old postman bit the dog."),
    ],
)
def test_the_same_words_about_something_else_are_not_passed(source, page, status):
    assert status(source, page) != "supported"


@pytest.mark.parametrize(
    ("sentence", "is_passed"),
    [
        ("The seal lasts for 900 hours.", True),
        ("A seal lasts for nine hundred hours.", True),
        ("The seal lasts.", False),
        ("The seal lasts for 900 hours without oil.", False),
        ("The seal is the best that money can buy.", False),
    ],
)
def test_a_quote_passes_a_sentence_that_says_no_more(sentence, is_passed, status):
    source = "In our pumps the seal lasts for 900 hours at full speed."
    assert (status(source, sentence, quote="the seal lasts for 900 hours") == "supported") == is_passed
