"""A settings file that is wrong is refused, with the key and the remedy."""

import pytest

from vault_adapter.errors import CitewatchError
from vault_adapter.files.toml_config import keys_of, load_toml
from vault_workflows.settings.schema import Settings


def load(tmp_path, text):
    (tmp_path / "config.toml").write_text(text)
    return load_toml(Settings, tmp_path / "config.toml")


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        ('jugde = "none"', "unknown key `jugde`", "Did you mean `judge`?"),
        ("[watch]\ndebonce = 1", "unknown key `watch.debonce`", "Did you mean `watch.debounce`?"),
        ("daily_usd = 1", "unknown key `daily_usd`", "Did you mean `budget.daily_usd`?"),
        ("zzzzzz = 1", "unknown key `zzzzzz`", "Remove it"),
        ("watch = 3", "`watch` is a section", "Write it as [watch]."),
        ('quotes = "exact"', "`quotes` is 'exact'", '"tolerant"'),
        ('exclude = "drafts"', "`exclude` is 'drafts'", "a list, each item text in quotes"),
        ('exclude = ["a", 3]', "`exclude` is ['a', 3]", "a list, each item text in quotes"),
        ("[claude]\nparallel = true", "`claude.parallel` is True", "a whole number, 1 or more"),
        ("[claude]\ncontext_tokens = 9", "`claude.context_tokens` is 9", "a whole number, 2048 or more"),
        ("[web]\ntimeout = 0", "`web.timeout` is 0", "a number, above 0"),
        ("[confidence]\nstale_days = 99999", "`confidence.stale_days` is 99999", "from 0 to 36500"),
        ("[sweep]\nschedule = 0", "`sweep.schedule` is 0", "text in quotes or a number, 1 or more"),
        ('[sweep]\nschedule = "daily"', "`sweep.schedule` is not a crontab line", "Correct that value."),
        ("[gates]\nsummary_min = 900", "`gates.summary_min` is above", "Correct that value."),
    ],
)
def test_an_error_names_the_key_and_the_remedy(tmp_path, text, cause, remedy):
    with pytest.raises(CitewatchError) as refused:
        load(tmp_path, text)
    assert cause in str(refused.value)
    assert remedy in refused.value.remedy


@pytest.mark.parametrize("value", ["-1", "inf", "nan"])
def test_no_setting_takes_a_negative_or_endless_number(tmp_path, value):
    for key in keys_of(Settings):
        with pytest.raises(CitewatchError, match=f"`{key.name}` is "):
            load(tmp_path, f"{key.name} = {value}")


def test_a_whole_number_serves_as_a_number_and_a_list_as_a_tuple(tmp_path):
    settings = load(tmp_path, 'exclude = ["a"]\n[budget]\ndaily_usd = 2')
    assert (settings.exclude, settings.budget.daily_usd) == (("a",), 2.0)
