"""paid_in_0.1.0.json holds a page, and the cache that release 0.1.0 left after auditing it with Claude."""

import json
from pathlib import Path

from tests.conftest import verdicts

RECORDED = json.loads(Path(__file__).with_name("paid_in_0.1.0.json").read_text(encoding="utf-8"))


def test_answers_that_an_earlier_release_paid_for_are_not_bought_again(pump, claude, audit):
    pump.page("p", RECORDED["page"].replace("pump's seal lasts a long time", "seal lasts for 900 hours"))
    ws = pump.workspace()
    for key, answer in RECORDED["answers"].items():
        ws.store.cache.put(key, answer)
    ws.close()
    page = audit(pump, "p", judge="claude")
    assert claude.calls == []
    assert verdicts(page) == ["supported"] * 4
    assert [citation["judge"] for citation in page["citations"][:3]] == ["claude-sonnet-5-6"] * 3
