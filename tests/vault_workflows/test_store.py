"""What holds for the store while several processes use it."""

from tests.conftest import citing
from vault_adapter.tracking.dependencies import dependency
from vault_workflows.audit.pipeline import audit_page
from vault_workflows.audit.recording import record
from vault_workflows.reports.summary import write_summary
from vault_workflows.state.results import pack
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
    assert write_summary(ws).tally.errors == 1
    assert "says 40, not 41" in pump.report("vault")
    assert write_summary(ws).tally.errors == 0


def test_the_store_and_its_log_level_off_over_many_saves(pump):
    ws, path = pump.workspace(), "wiki/pages/p.md"
    pump.page("p", citing())
    entry = pack(audit_page(pump.workspace(), path))
    for number in range(600):
        ws.store.save([entry._replace(facts=frozenset([dependency("file", f"raw/{number}.md", "")]))])
    assert len(ws.store.facts()) == 1
    assert sum(file.stat().st_size for file in ws.state_dir.glob("store.sqlite*")) < 5_000_000
