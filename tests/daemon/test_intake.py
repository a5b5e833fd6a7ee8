"""A sweep reads a change first, and its event is taken in only when a burst of others has ended."""

import time

import pytest

from daemon import intake
from daemon.board import Board
from daemon.jobs import Origin
from daemon.noticing import FLOOD, Noticer
from tests.conftest import citing


@pytest.mark.parametrize("delay", [0, 14])
@pytest.mark.parametrize("stamped", [0, FLOOD + 1])
def test_a_save_that_a_sweep_read_first_is_still_an_edit(delay, stamped, pump, cli, configure, monkeypatch):
    configure("[review]\nreviewer = 'command'\ncommand = ['echo', '[]']\n[budget]\ndaily_program_calls = 999")
    slugs = [f"p{number}" for number in range(stamped)]
    for slug in slugs:
        pump.page(slug, citing())
    if slugs:
        cli("audit", *slugs, "--strong", "--vault", pump.root, "--judge", "none")
    assert all(pump.read(f"wiki/pages/{slug}.md").startswith("---") for slug in slugs)
    pump.page("saved", citing())
    cli("sweep", "--vault", pump.root, "--judge", "none")
    ws, board, ended = pump.workspace(), Board(pump.root), time.time()
    board.put("last_sweep", ended)

    monkeypatch.setattr(time, "time", lambda: ended + delay)
    intake.take_in(ws, board, Noticer(ws.vault.files, 0), dict.fromkeys(ws.vault.pages(), False))
    assert board.jobs.get("wiki/pages/saved.md").origin == Origin.EDIT
    assert not board.get("sweep_wanted")
