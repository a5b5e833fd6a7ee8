"""The review queue in a terminal: one finding at a time, and one key for each thing to do with it."""

import os
import sys
from collections.abc import Mapping, Sequence

import click

from citewatch.cli.diffs import print_diff
from citewatch.cli.output import print_findings, say
from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.page import Page
from vault_workflows.fixes.queue import Item, ReviewQueue
from vault_workflows.fixes.repairs import Repair, schema_repair
from vault_workflows.fixes.session import FixRun
from vault_workflows.reports.escape import count, one_line
from vault_workflows.workspace.workspace import Workspace

_DIFFS_SHOWN = 3
_AT_THE_END = {"u": "[u]ndo", "q": "[q]uit"}
_MARK_KEYS = {"sentence": "t", "section": "s", "page": "p"}
_MARK_WORDS = {"t": "[t]his sentence", "s": "its [s]ection", "p": "the [p]age", "n": "[n]othing"}


def review(run: FixRun, large: Workspace | None) -> None:
    if not _Review(ReviewQueue(run, large)).go_through():
        return
    repair = schema_repair(run.ws)
    if repair:
        say(f"\n{repair.page.path} has no Citations section to tell an assistant how to cite.", bold=True)
        print_diff(repair.page, repair.edits)
        if _ask("Apply?", {"y": "[y]es", "n": "[n]o", "q": "[q]uit"}) == "y":
            run.apply(repair.page.path, repair, ["citations-section"])


class _Review:
    def __init__(self, queue: ReviewQueue) -> None:
        self.queue = queue
        self.unasked: set[str] = set()
        """The codes whose repairs are all to be applied."""

    def go_through(self) -> bool:
        """Return False if the user quit."""
        while True:
            found = self.queue.next()
            if found:
                if self._step(*found) == "q":
                    return False
            elif self.queue.has_steps and _ask("\nThat was the last.", _AT_THE_END, otherwise="q") == "u":
                self._take_back()
            else:
                return True

    def _step(self, item: Item, page: Page) -> str:
        queue = self.queue
        repairs, marks = queue.repairs(item, page), queue.marks(item, page)
        if item.finding.code in self.unasked and not repairs:
            queue.skip(item)
            return "n"
        say(f"\n{count(queue.left, 'finding')} to go", bold=True)
        print_findings(item.path, [item.finding])
        for sentence in queue.resting_on(item, page):
            say(f"    Claim:  {one_line(sentence, 300)}")
        key = self._choose(item, repairs, marks)
        if key == "a":
            self.unasked.add(item.finding.code)
        try:
            if key in ("y", "a"):
                queue.apply(item, repairs[0])
            elif key == "n":
                queue.skip(item)
            elif key == "s":
                queue.skip_kind(item)
            elif key == "m":
                self._mark(item, marks)
            elif key == "d":
                queue.dismiss(item, click.prompt("Why"))
            elif key == "l":
                say(one_line(queue.ask(item, page), 900), bold=True)
            elif key == "u":
                self._take_back()
        except CitewatchError as error:
            # The finding comes again, as its page now stands, and this time the user is asked.
            self.unasked.clear()
            say(str(error), err=True, colour="yellow")
        return key

    def _take_back(self) -> None:
        self.unasked.clear()
        say("Took the last step back." if self.queue.take_back() else "There is no step to take back.")

    def _choose(self, item: Item, repairs: list[Repair], marks: Sequence[Repair]) -> str:
        """Ask what to do. The repair that was shown last is then the first of `repairs`."""
        keys = {"n": "[n]ext"}
        if repairs:
            keys = {"y": "[y]es", "n": "[n]o", "o": "[o]ther repair", "a": "[a]ll of this kind"}
        if len(repairs) == 1:
            del keys["o"]
        keys["s"] = "[s]kip this kind"
        if marks:
            keys["m"] = "[m]ine"
        keys["d"] = "[d]ismiss"
        if self.queue.can_ask(item):
            keys["l"] = "ask the [l]arge model"
        keys |= _AT_THE_END
        if not repairs:
            return _ask("No repair.", keys)
        while True:
            _print_repair(repairs[0])
            key = "y" if item.finding.code in self.unasked else _ask("Apply?", keys)
            if key != "o":
                return key
            repairs.append(repairs.pop(0))

    def _mark(self, item: Item, marks: Sequence[Repair]) -> None:
        by_key = {key: mark for extent, key in _MARK_KEYS.items() for mark in marks if extent in mark.title}
        key = "t"
        if len(by_key) > 1:
            key = _ask("Mark as yours:", {key: _MARK_WORDS[key] for key in (*by_key, "n")})
        if key in by_key:
            print_diff(by_key[key].page, by_key[key].edits)
            self.queue.apply(item, by_key[key])


def _print_repair(repair: Repair) -> None:
    say(f"{one_line(repair.title)}:", bold=True)
    for part in (repair, *repair.others)[:_DIFFS_SHOWN]:
        print_diff(part.page, part.edits)
    unshown = [part.page.path for part in repair.others[_DIFFS_SHOWN - 1 :]]
    if unshown:
        say(f"And the same in {one_line(', '.join(unshown), 600)}")


def _ask(question: str, keys: Mapping[str, str], otherwise: str = "") -> str:
    """Wait for one of these keys. Ctrl-C, Ctrl-D and a closed terminal end the command."""
    while True:
        # The terminal is made raw before the question is shown, since that discards what has been typed.
        with click.termui.raw_terminal() as terminal:
            click.echo(f"{question} {', '.join(keys.values())}: ", nl=False)
            if sys.platform == "win32":
                key = click.getchar().lower()
            else:
                key = os.read(terminal, 32).decode(errors="replace")[:1].lower()
        if key in ("", "\x03", "\x04"):
            raise click.Abort
        if key not in keys:
            key = otherwise
        say(key)
        if key:
            return key
