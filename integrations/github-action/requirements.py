"""Print the packages that an audit with one judge needs, so that the Action installs no others.

python requirements.py JUDGE
"""

import re
import sys
import tomllib
from pathlib import Path

SERVERS = {"mcp", "pygls", "watchdog"}
CLAUDE = {"anthropic", "keyring"}
LOCAL_MODEL = {"huggingface_hub", "onnx", "onnxruntime", "tokenizers"}
"""Not py3langid or its numpy: the check of names asks which language a page is in."""


def requirements(judge: str) -> list[str]:
    unwanted = set(SERVERS)
    if judge != "claude":
        unwanted |= CLAUDE
    # The local model also stands in for a larger one that fails.
    if judge == "none":
        unwanted |= LOCAL_MODEL
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    return [line for line in project["project"]["dependencies"] if name_of(line) not in unwanted]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w-]", requirement)[0]


if __name__ == "__main__":
    print("\n".join(requirements(sys.argv[1])))
