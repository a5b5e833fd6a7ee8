"""How long `citewatch hook` keeps an agent waiting, in a large vault and outside any.

    python -m benchmarks.hook VAULT

VAULT has concepts/ and references/, and is copied first. In each turn the agent adds a false quote to a page.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.measure import CITEWATCH, copy_of

TURNS = 20


def hook(name: str, folder: Path, file: Path, session: str) -> tuple[float, bool]:
    """Return the seconds that an event took, and whether the hook had something to say."""
    event = {"hook_event_name": name, "session_id": session, "cwd": str(folder)}
    given = json.dumps(event | {"tool_name": "Write", "tool_input": {"file_path": str(file)}})
    started = time.perf_counter()
    done = subprocess.run([CITEWATCH, "hook"], input=given, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, "quote-" in done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CITEWATCH_HOME"] = f"{scratch}/home"
        vault, code = copy_of(parser.parse_args().vault, scratch), Path(scratch, "code")
        code.mkdir()
        print(
            f"the first prompt, which copies the pages: {hook('UserPromptSubmit', vault, code, 'a')[0]:.2f} s"
        )
        runs = defaultdict(list)
        for page in sorted((vault / "concepts").glob("*.md"))[::200][:TURNS]:
            runs["prompt"].append(hook("UserPromptSubmit", vault, page, "a"))
            text = page.read_text("utf-8")
            if cited := re.search(r"\^\[([\w-]+\.md)", text):
                false = f'\nSo.^[{cited[1]} — "every table is deleted after 73 days of rain"]\n'
                page.write_text(text.replace("\n---\n", f"\n---\n{false}", 1), encoding="utf-8")
                runs["after an edit"].append(hook("PostToolUse", vault, page, "a"))
                runs["stop"].append(hook("Stop", vault, page, "a"))
                # An agent that was sent back stops again. Otherwise the turn would count as interrupted.
                hook("Stop", vault, page, "a")
            for name in ("UserPromptSubmit", "PostToolUse", "Stop"):
                runs["outside a vault"].append(hook(name, code, code / "README.md", "b"))
        for name, results in runs.items():
            times, spoke = zip(*results, strict=True)
            print(
                f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s; "
                f"told of the quote in {sum(spoke)} of {len(spoke)}"
            )


if __name__ == "__main__":
    main()
