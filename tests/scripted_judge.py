"""A stand-in for a large model. It reads a request as one would, and answers as it is told.

It serves the scripted Claude through `judging`, and is a program too, which `judge_program` sets up.
"""

import json
import re
import sys
from pathlib import Path

SEAL = "The seal lasts for 900 hours."


def claims_in(request):
    """Each claim of a request, as (id, what it cites, its words)."""
    return re.findall(r"^(\d+[a-z]{3}) \[(.*?)\] (.*)$", request, re.M)


def passages_in(request):
    return dict(re.findall(r"^([A-Z]+\d+) (.*)$", request, re.M))


def answers(request, verdict="supported", quote=SEAL, claims=(), **more):
    """Give every claim one verdict, and cite the passages of the request that hold `quote`."""
    if texts := re.findall(r'<passage number="(\d+)".*?>\n(.*?)\n</passage', request, re.S):
        named = [{"passage": int(n), "claims": [one for one in claims if one in text]} for n, text in texts]
        return {"passages": named}
    cited = [number for number, text in passages_in(request).items() if quote and quote in text]
    answer = {"verdict": verdict, "passages": cited, "note": "A note.", **more}
    return {"answers": [{"id": name, **answer} for name, _, _ in claims_in(request)]}


def judging(verdict="supported", quote=SEAL, claims=(), **more):
    return lambda call: answers(call.prompt, verdict, quote, claims, **more)


class JudgeProgram:
    """`script` is Python that prints the reply. It has `request`, and this module's functions."""

    def __init__(self, folder, script="print(json.dumps(answers(request)))"):
        self.folder = folder
        self.script(script)

    def script(self, code):
        (self.folder / "script.py").write_text(code, encoding="utf-8")

    def answer(self, *arguments, **options):
        self.script(f"print(json.dumps(answers(request, *{arguments!r}, **{options!r})))")

    @property
    def settings(self):
        command = [sys.executable, "-S", "-X", "utf8", __file__, str(self.folder)]
        return f"[program]\nparallel = 1\ncommand = {json.dumps(command)}\n"

    @property
    def requests(self):
        return [file.read_text(encoding="utf-8") for file in sorted(self.folder.glob("*.request"))]

    @property
    def asked(self):
        """The words of the claims of each request."""
        return [[words for _, _, words in claims_in(request)] for request in self.requests]


if __name__ == "__main__":
    folder, request = Path(sys.argv[1]), sys.stdin.read()
    (folder / f"{len(list(folder.glob('*.request'))):03}.request").write_text(request, encoding="utf-8")
    exec((folder / "script.py").read_text(encoding="utf-8"))
