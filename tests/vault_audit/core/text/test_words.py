"""Each list of words runs its example."""

import re

import pytest

from vault_audit.core.text.languages import LANGUAGES
from vault_audit.core.text.polarity import negations_in
from vault_audit.core.text.words import LISTS, entries, finder


@pytest.mark.parametrize("name", LISTS)
def test_a_list_finds_a_word_in_its_example_and_none_in_a_text_without_any(name):
    example = LISTS[name]["example"]
    if "=" in entries(name)[-1][1:]:
        spellings = [word for entry in entries(name) for word in re.split("[,=]", entry)]
        words = re.findall(r"[^\W\d]+", f"{example} {example.lower()}")
        assert {*words, *(word.removesuffix("d") for word in words)} & {*spellings}
    elif name == "ordinary_endings":
        assert example.rstrip(".").endswith(tuple(entries(name)))
    else:
        assert finder(name).search(example)
        assert not finder(name).search("Kilns glow.")


@pytest.mark.parametrize("name", LISTS)
def test_no_entry_stands_twice_in_one_language(name):
    for language, written in LISTS[name].items():
        assert language == "example" or len(set(written.split())) == len(written.split())


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language["example"])
def test_each_languages_example_is_read_as_a_denial(language):
    assert negations_in(language["example"])


@pytest.mark.parametrize(
    "text", ["It must be dry.", "It is not only old.", "It holds no more than 40.", "窑不仅热。"]
)
def test_what_denies_nothing(text):
    assert negations_in(text) == []
