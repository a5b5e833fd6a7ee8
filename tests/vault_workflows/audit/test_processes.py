"""Pages are shared among processes by their sources, and nothing but the time shows it."""

from tests.conftest import PUMP, citing
from vault_workflows.audit import parallel, processes


def test_several_processes_give_the_results_of_one_in_the_same_order(pump, monkeypatch):
    for number in range(9):
        pump.put(f"raw/{number % 3}.md", PUMP)
        pump.page(f"p{number}", citing(36 + number).replace("pump.md", f"{number % 3}.md"))
    ws = pump.workspace()
    alone = list(parallel.audit_pages(ws, ws.vault.pages(), workers=1))
    monkeypatch.setattr(parallel, "_PAGES_FOR_A_PROCESS", 3)
    monkeypatch.setattr(processes, "CHUNK", 3)
    chunks = [
        [entry.path[-4] for entry in chunk] for chunk in processes.in_processes(ws, ws.vault.pages(), 2)
    ]
    assert chunks == [["0", "3", "6"], ["1", "4", "7"], ["2", "5", "8"]]
    assert list(parallel.audit_pages(ws, ws.vault.pages(), workers=2)) == alone


def test_sources_that_only_earlier_pages_cited_are_let_go(wiki):
    paths = [f"raw/{name}.txt" for name in "abc"]
    for path in paths:
        wiki.put(path, "word " * 20_000)
    sources, read = wiki.workspace().sources, {}
    for path in paths:
        read[path] = sources.read(path)
        sources.move_on([path])
    assert [sources.read(path) is read[path] for path in paths] == [False, True, True]
