"""How much of a real wiki the local judge decides, at what cost, and what it flags.

    python -m benchmarks.judged_pages VAULT [--pages 50] [--seed 1]

The pages are drawn at random, and audited by one command with no answers stored, unless CITEWATCH_HOME names
a folder that has some. Each flag is printed for reading. The vault is not written.
"""

import argparse
import json
import os
import random
import tempfile
import time
from pathlib import Path

from benchmarks.measure import CITEWATCH, peak_megabytes
from vault_adapter.vault.vault import Vault

_COUNTS = ("claims", "supported", "flagged", "uncited")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--pages", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    paths = random.Random(arguments.seed).sample(Vault(arguments.vault).pages(), arguments.pages)
    command = [
        CITEWATCH,
        "audit",
        *paths,
        "--vault",
        ".",
        "--judge",
        "local",
        "--no-write",
        "--format",
        "json",
    ]
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as output:
        os.environ.setdefault("CITEWATCH_HOME", home)
        started, before = time.perf_counter(), sum(os.times()[2:4])
        megabytes = peak_megabytes(command, arguments.vault, output)
        wall, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
        output.seek(0)
        pages = json.load(output)["pages"]
    for page in pages:
        for finding in page["findings"]:
            if finding["code"].startswith("claim-"):
                print(f"{page['path']}:{finding['line']} {finding['message']}")
                print(f"  Page: {finding['claim']}\n  Source: {finding['evidence']}")
    counts = {name: sum(page["coverage"][name] for page in pages) for name in _COUNTS}
    covered = counts["claims"] - counts["uncited"]
    print(
        f"{covered} covered claims: {counts['supported'] / covered:.1%} supported and "
        f"{counts['flagged'] / covered:.1%} flagged. {cpu / covered:.2f} s of CPU a claim, "
        f"{wall:.0f} s in all, {megabytes:.0f} MB."
    )


if __name__ == "__main__":
    main()
