"""Pandoc as an oracle: what it writes in each format must read as the words that it was given."""

import random
import re
import shutil
import subprocess

import pytest

from vault_adapter.formats.registry import read_source

pytestmark = pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")

WORDS = (
    "kiln glaze Müller naïve 灯台 12% $40 <20 >3 −5 ±2 5μg 37°C R&D #4 a_b 1,200 0.42 1914–18 — “so” "
    "it’s {x} ~7 a/b [sic] £3 €9 §2 ½ …"
)
MARKED = ("%s", "%s", "%s", "*%s*", "**%s**", "[%s](https://e.org/a%%20b#c)", "[%s]{.smallcaps}")
MATHS = {r"$p \le 0.05$": "p ≤ 0.05", r"$4.2 \times 10^{6}$": "4.2 × 10⁶", r"$\frac{1}{2}\alpha$": "1/2 α"}
SCRIPTS = {"10^6^": "10⁶", "H~2~O": "H₂O", "~~gone~~": ""}


def generated(seed):
    """Return Markdown, and the blocks that it shows."""
    draw = random.Random(seed)

    def phrase(size):
        written, shown = ["so"], ["so"]
        for _ in range(size):
            if draw.random() < 0.15:
                markup, words = draw.choice([*MATHS.items(), *SCRIPTS.items()])
            else:
                words = draw.choice(WORDS.split())
                markup = draw.choice(MARKED) % re.sub(r"([$<>#_\[\]~&{}])", r"\\\1", words)
            written.append(markup)
            shown.append(words)
        return " ".join(written), " ".join(shown)

    markdown, blocks = [], []
    for _ in range(40):
        (first, first_shown), (second, second_shown) = phrase(8), phrase(3)
        form, shows = draw.choice(
            [
                ("{0}\n{1}", ["{0} {1}"]),
                ("## A title\n\n> {0}", ["A title", "{0}"]),
                ("- {0}\n- {1}", ["{0}", "{1}"]),
                ("{0} noted^[A note.] end", ["{0} noted end", "A note."]),
                ("| a | b |\n|---|--:|\n| {1} | 7 |\n\nend", ["| a | b |", "| {1} | 7 |"]),
            ]
        )
        markdown.append(form.format(first, second))
        blocks += [one.format(first_shown, second_shown) for one in shows]
    return "\n\n".join(markdown), blocks


def squeezed(text):
    """Leave out the spaces, and the marks of notes."""
    return re.sub(r"\s|(?<=noted)(?:\[\d+\]|[⁰¹²³⁴-⁹]+)", "", text).replace("'", "’")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("suffix", ["tex", "html", "docx", "epub", "pptx"])
def test_a_generated_document_reads_as_its_words(suffix, seed, tmp_path):
    markdown, blocks = generated(seed)
    file = tmp_path / f"a.{suffix}"
    command = [
        "pandoc",
        "--from=markdown-smart",
        "--standalone",
        "--mathml",
        "--metadata=title:T",
        "-o",
        file,
    ]
    subprocess.run(command, input=markdown.encode(), check=True, capture_output=True)
    source = read_source(file.name, file.read_bytes())
    assert [block for block in blocks if squeezed(block) not in squeezed(source.text)] == []
    assert "gone" not in source.text and "\ufffc" not in source.text
