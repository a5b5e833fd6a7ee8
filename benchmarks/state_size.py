"""The size of a vault's state folder while a daemon checks many saves.

    python -m benchmarks.state_size [--saves 20000] [--program PATH/TO/citewatch]

Twenty pages are saved by turns. Each save has another wrong figure, and cites another missing file.
"""

import argparse
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from benchmarks.measure import CITEWATCH
from benchmarks.watching import until

PAGES = 20
SETTINGS = "judge = 'none'\n[watch]\ndebounce = 0.02\n"


def save_all(vault: Path, state: Path, number: int) -> None:
    text = (
        f"It moves {number} litres a minute.^[raw/pump.md]\n\nIt is blue.^[raw/gone-{number}.md]\n".encode()
    )
    for page in range(PAGES):
        (vault / f"wiki/p{page}.md").write_bytes(text)
    with closing(sqlite3.connect(next(state.glob("*/store.sqlite")))) as store:
        checked = ("SELECT count(*) FROM pages WHERE sha = ?", [sha256(text).hexdigest()])
        until(lambda: store.execute(*checked).fetchall() == [(PAGES,)], 0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--saves", type=int, default=20_000)
    parser.add_argument("--program", default=CITEWATCH)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, vault = Path(scratch, "home"), Path(scratch, "vault")
        for folder in (home, vault / "raw", vault / "wiki"):
            folder.mkdir(parents=True)
        (home / "config.toml").write_text(SETTINGS, encoding="utf-8")
        (vault / "raw/pump.md").write_text("The pump moves 40 litres a minute.\n", encoding="utf-8")
        os.environ["CITEWATCH_HOME"] = str(home)
        subprocess.run([arguments.program, "sweep", "--vault", vault], capture_output=True)
        daemon = subprocess.Popen([arguments.program, "watch", vault], stdout=subprocess.DEVNULL)
        try:
            for saves in range(PAGES, arguments.saves + 1, PAGES):
                save_all(vault, home / "state", saves)
                if saves % max(arguments.saves // 10, PAGES) < PAGES:
                    sizes = {file: file.stat().st_size / 1e6 for file in home.rglob("*") if file.is_file()}
                    logs = sum(size for file, size in sizes.items() if file.name.endswith("-wal"))
                    print(f"{saves:,} saves: {sum(sizes.values()):.1f} MB, {logs:.1f} in write-ahead logs")
        finally:
            daemon.terminate()
            daemon.wait()


if __name__ == "__main__":
    main()
