"""Every way of citing, through the command. forms.toml explains its keys."""

import re
import tomllib
from pathlib import Path

import pytest

from tests.conftest import codes, verdicts
from tests.documents import as_saved

FORMS = tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))
READINGS = tomllib.loads(Path(__file__).with_name("readings.toml").read_text(encoding="utf-8"))


def expanded(text):
    return re.sub(r"<<(\w+)>>", lambda name: expanded(FORMS["texts"][name[1]]), text)


@pytest.mark.parametrize("case", FORMS["case"] + READINGS["case"], ids=lambda case: case["name"])
def test_form(case, folder, cli):
    path, text = case.get("path", "note.md"), expanded(case["page"])
    for name, content in case["files"].items():
        folder.put(name, as_saved(name, expanded(content)))

    def audited(page):
        folder.put(path, page)
        done = cli(
            "audit", "--all", "--no-write", "--judge", "none", "--format", "json", "--vault", folder.root
        )
        no_page = {"findings": [], "citations": [], "result": "no page"}
        return next((one for one in done.json["pages"] if one["path"] == path), no_page)

    honest = audited(text)
    if "swap" in case or case.get("quiet"):
        assert [finding for finding in honest["findings"] if finding["severity"] != "info"] == []
    if case.get("unconfirmed"):
        assert honest["result"] != "clean"
        assert "supported" not in verdicts(honest)
    if "swap" in case:
        false = text.replace(*case["swap"])
        found = codes(audited(false))
        assert set(case["finds"]) & (set(found) - set(codes(honest)))
        assert codes(audited("\ufeff" + false.replace("\n", "\r\n"))) == found


def test_a_number_with_no_entry_is_no_figure_and_covers_its_own_claim(folder, audit):
    folder.put("raw/fen.md", FORMS["texts"]["survey"])
    folder.put(
        "note.md", "The ferry took 85 carts [77]. The deck carries 340 walkers [1].\n\n[1] raw/fen.md\n"
    )
    assert codes(audit(folder, "note")) == ["footnote-undefined"]
