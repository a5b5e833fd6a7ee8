"""What holds for the store while several processes use it."""

from tests.conftest import citing
from vault_workflows.audit.pipeline import audit_page, record
from vault_workflows.reports.summary import write_summary
from vault_workflows.state.store import Store


def test_a_summary_is_of_one_moment_though_a_page_is_mended_meanwhile(pump, monkeypatch):
    pump.page("p", citing(41))
    ws, other = pump.workspace(), pump.workspace()
    record(ws, audit_page(ws, "wiki/pages/p.md"))
    worst = Store.worst

    def list_and_mend(store, limit):
        listed = worst(store, limit)
        pump.page("p", citing(40))
        record(other, audit_page(other, "wiki/pages/p.md"))
        return listed

    monkeypatch.setattr(Store, "worst", list_and_mend)
    assert write_summary(ws).tally["error"] == 1
    assert "says 40, not 41" in pump.report("vault")
    assert write_summary(ws).tally["error"] == 0
