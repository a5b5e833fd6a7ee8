"""A quote of speech may tidy it. One that stands in a sentence and in its footnote is one finding."""

import pytest

from vault_adapter.markdown.edits import apply_edits
from vault_workflows.audit.pipeline import audit_page

SAID = "so, you know, Mara told us the gate probably has to be opened{}about 20 minutes before the tide turns"
TIDY = "Mara told us the gate probably must be opened about 20 minutes before the tide turns"
TRANSCRIPTS = {
    "times in the line": "[0:00] Hello. [0:04] " + SAID.format(" [0:09] "),
    "times from later on": "Tom (41:00): Hello. " + SAID.format(" (41:09) "),
    "no times": "Hello. " + SAID.format(" "),
}
CHANGES = [
    ("", "", "info"),
    ("20", "30", "error"),
    ("tide turns", "tide never turns", "error"),
    ("Mara", "Marta", "warning"),
    ("probably ", "", "warning"),
    ("about ", "", "warning"),
]


def findings(vault, text):
    vault.page("p", text)
    return audit_page(vault.workspace(), "wiki/pages/p.md").findings


@pytest.mark.parametrize("transcript", TRANSCRIPTS.values(), ids=TRANSCRIPTS)
@pytest.mark.parametrize(("old", "new", "severity"), CHANGES)
def test_tidied_speech_is_info_unless_its_substance_changes(transcript, old, new, severity, wiki):
    wiki.put("raw/talk.txt", transcript)
    quote = TIDY.replace(old, new)
    found = findings(wiki, f'She said "{quote}".[^1]\n\n[^1]: raw/talk.txt [0:04] — "{quote}"\n')
    assert [one.severity for one in found] == [severity]


@pytest.mark.parametrize(
    ("figure", "severity"), [("4000", "warning"), ("4 billion", "warning"), ("5", "error")]
)
def test_a_scale_that_automatic_captions_lost_is_no_error(figure, severity, wiki):
    said = "last year the site paid out {} dollars to all of its sellers"
    wiki.put("raw/talk.auto.vtt", f"WEBVTT\n\n00:00:03.000 --> 00:00:09.000\n{said.format(4)}\n")
    found = findings(wiki, f'It paid well.[^1]\n\n[^1]: raw/talk.auto.vtt [0:04] — "{said.format(figure)}"\n')
    assert [one.severity for one in found] == [severity]


def test_the_same_edit_of_a_text_is_a_warning_and_one_fix_mends_both_places(wiki):
    wiki.put("raw/talk.txt", TRANSCRIPTS["no times"])
    text = f'She said "{TIDY}".[^1]\n\n[^1]: raw/talk.txt §1 L1 — "{TIDY}"\n'
    (finding,) = findings(wiki, text)
    assert finding.severity == "warning"
    assert findings(wiki, apply_edits(text, finding.fixes[0].edits)) == ()
    shorter = text.replace(" before the tide turns", "", 1)
    assert len(findings(wiki, shorter)) == 1
