"""One run of the panel: split the text into claims, ask the reviewers, and take the vote."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeVar

from vault_audit.core.document.clashes import clash_with_source
from vault_audit.core.evidence import Discarded, RetrievedText
from vault_audit.core.protocols import UnavailableError
from vault_audit.facts import extraction, local_evidence
from vault_audit.facts.audit_input import AuditInput
from vault_audit.facts.claims import Fact, Facts, claims_by_rule
from vault_audit.facts.faults import swapped
from vault_audit.facts.project_files import file_exhibits
from vault_audit.facts.questioning import Questioner, WebSearch, in_runs_of, listed
from vault_audit.judges.prompting import fenced
from vault_audit.judges.protocols import CitationJudge
from vault_audit.veracity.issues import Issue, issues_of
from vault_audit.veracity.panel import Reviewer, debate_judge, waves_of
from vault_audit.veracity.reviewer import CLAIMS_A_CALL, CLAIMS_A_SEARCH, ReviewerResult, ask_reviewer
from vault_audit.veracity.votes import (
    LEAST_CONFIDENCE,
    RATINGS,
    Rating,
    Vote,
    VoteOutcome,
    score_of,
    take_vote,
)

T = TypeVar("T")

_MANY_DISPUTES = 0.25
_LONGEST_EXTRA = 30_000


class Checkpoint(Protocol):
    def get_or_compute(self, name: str, kind: type[T], make: Callable[[], T]) -> T:
        """Return what was saved under this name, or else call `make` and save its result."""
        ...


@dataclass(frozen=True)
class Run:
    number: int
    claims: Facts
    outcomes: dict[str, VoteOutcome]
    raised: tuple[Issue, ...]
    reviewers: tuple[str, ...] = ()
    """Those that answered."""
    missing: tuple[str, ...] = ()
    """What a fair account would add. It is unverifiable, and does not move the score."""
    summaries: dict[str, str] = field(default_factory=dict)
    discarded: tuple[Discarded, ...] = ()
    notes: tuple[str, ...] = ()
    complete: bool = True

    @property
    def score(self) -> float | None:
        return score_of(outcome.rating for outcome in self.outcomes.values())

    @property
    def counts(self) -> dict[str, dict[str, int]]:
        ratings = Counter(outcome.rating for outcome in self.outcomes.values())
        tiers = Counter(str(outcome.best_tier or "none") for outcome in self.outcomes.values())
        return {
            "rating": {rating: ratings[rating] for rating in RATINGS if ratings[rating]},
            "tier": dict(sorted(tiers.items())),
            "category": dict(Counter(str(claim.category) for claim in self.claims.claims).most_common()),
        }


@dataclass
class RunInProgress:
    """A run in progress. Each step goes through `checkpoint`, so that a resumed run pays for none twice."""

    number: int
    case: AuditInput
    questioner: Questioner
    checkpoint: Checkpoint
    web: bool
    earlier: Sequence[Run]
    issues: Sequence[Issue]
    history: str
    advance: Callable[[], object]
    _results: list[ReviewerResult] = field(default_factory=list)
    _found: dict[str, list[RetrievedText]] = field(default_factory=dict)
    """By claim, the web pages that this run's searches brought."""

    def run(self) -> Run:
        """Finish the run. Raises UnavailableError if the budget is spent or Claude cannot be reached."""
        claims = self._decompose()
        for wave in waves_of(self.number):
            self._ask_wave(wave, claims)
        if any(outcome.settled == "disputed" for outcome in self._vote(claims.claims).values()):
            self._ask_wave([replace(debate_judge(), wave="last")], claims)
        outcomes, results = self._vote(claims.claims), self._results
        failed = {result.reviewer: result.failure for result in results if result.failure}
        replies = [(result.reviewer, result.reply) for result in results if result.reply]
        notes = [
            *claims.not_run,
            *(f"The reviewer “{name}” gave no answer: {why}" for name, why in failed.items()),
        ]
        complete = not notes
        disputes = sum(outcome.settled in ("debate", "disputed") for outcome in outcomes.values())
        if disputes > _MANY_DISPUTES * len(outcomes):
            notes.append(
                f"{disputes} of {len(outcomes)} claims were disputed, so the score is less sure than usual."
            )
        notes += [
            f"A claim that no reviewer rated: {text}" for _, reply in replies for text in reply.missed_claims
        ]
        return Run(
            self.number,
            claims,
            outcomes,
            tuple(issues_of(self.case, self.number, [(c, outcomes[c.id]) for c in claims.claims], results)),
            tuple(one.name for wave in waves_of(self.number) for one in wave if one.name not in failed),
            tuple(
                f"M{n:03} {text}"
                for n, text in enumerate(dict.fromkeys(t for _, r in replies for t in r.missing), 1)
            ),
            {name: reply.summary for name, reply in replies if reply.summary.strip()},
            tuple(dict.fromkeys(one for result in results for one in result.discarded)),
            (*notes, *([] if self.web else ["The web was not searched. Use --web."]), *self.case.notes),
            complete,
        )

    def _decompose(self) -> Facts:
        earlier = self.earlier[-1].claims.claims if self.earlier else ()
        steps = [
            partial(
                self.checkpoint.get_or_compute,
                f"claims-{n}",
                Facts,
                partial(extraction.extract_or_stand_in, self.questioner, part, earlier),
            )
            for n, part in enumerate(extraction.parts_of(self.case.sentences), 1)
        ]
        return extraction.joined(self._in_parallel(steps))

    def _ask_wave(self, wave: Sequence[Reviewer], claims: Facts) -> None:
        standing = self._vote(claims.claims)
        last = self.earlier[-1] if self.earlier else None
        before = {claim.text: last.outcomes[claim.id] for claim in last.claims.claims} if last else {}

        def latest(claim: Fact) -> VoteOutcome | None:
            return standing[claim.id] if standing[claim.id].votes else before.get(claim.text)

        def turn(reviewer: Reviewer) -> list[tuple[ReviewerResult, WebSearch]]:
            own = [claim for claim in claims.claims if reviewer.reads(claim, latest(claim))]
            briefing = self._briefing(reviewer, claims, standing)
            searches = self.web and reviewer.searches and bool(own)
            answered = []
            for number, part in enumerate(
                in_runs_of(own, CLAIMS_A_SEARCH if searches else CLAIMS_A_CALL) or [()], 1
            ):
                name, search = f"{reviewer.key}-{number}", WebSearch()
                if searches:
                    angle = reviewer.brief(claims.specialists)
                    search = self.checkpoint.get_or_compute(
                        f"{name}-search", WebSearch, partial(self.questioner.search, part, angle)
                    )
                exhibits = [
                    one
                    for claim in part
                    for one in (*self.case.exhibits(claim), *self._found.get(claim.id, ()))
                ]
                ask = partial(ask_reviewer, self.questioner, reviewer, briefing, part, exhibits, search)
                answered.append((self.checkpoint.get_or_compute(name, ReviewerResult, ask), search))
            self.advance()
            return answered

        for result, search in (
            each for answered in self._in_parallel([partial(turn, one) for one in wave]) for each in answered
        ):
            self._results.append(result)
            for vote in result.votes:
                quoted = {piece.source for piece in vote.evidence}
                self._found.setdefault(vote.claim, []).extend(
                    one for one in search.exhibits if one.source in quoted
                )

    def _in_parallel(self, steps: Sequence[Callable[[], T]]) -> list[T]:
        done = []
        for result in self.questioner.asker.in_parallel(lambda step: step(), steps):
            if isinstance(result, UnavailableError):
                raise result
            done.append(result)
        return done

    def _vote(self, claims: Sequence[Fact]) -> dict[str, VoteOutcome]:
        judge = debate_judge().name
        votes: dict[str, list[Vote]] = {claim.id: [] for claim in claims}
        rulings = {}
        for vote in (vote for result in self._results for vote in result.votes):
            if vote.reviewer == judge:
                rulings[vote.claim] = vote
            else:
                votes[vote.claim].append(vote)
        return {
            c.id: _with_code_verdict(self.case, c, take_vote(votes[c.id], rulings.get(c.id))) for c in claims
        }

    def _briefing(self, reviewer: Reviewer, claims: Facts, standing: Mapping[str, VoteOutcome]) -> str:
        disputed = {name: outcome for name, outcome in standing.items() if outcome.settled == "disputed"}
        lines = [f"{name}: {outcome.tally}" for name, outcome in disputed.items()]
        if reviewer.picks == "disputed":
            lines = [
                f"{name}: {vote.reviewer} says {vote.rating} ({vote.confidence}). "
                f"{' '.join(vote.note.split())}"
                for name, outcome in disputed.items()
                for vote in outcome.votes
            ]
        parts = [f"You are the reviewer “{reviewer.name}”. Your focus: {reviewer.brief(claims.specialists)}"]
        parts += [fenced("disputes-so-far", "\n".join(lines))] if lines else []
        parts += [
            fenced(extra, self._extra_text(extra, claims)[:_LONGEST_EXTRA] or "None.")
            for extra in reviewer.sees
        ]
        return "\n".join(parts)

    def _extra_text(self, extra: str, claims: Facts) -> str:
        document = self.case.document
        if extra == "files":
            return "\n\n".join(
                one.text for one in file_exhibits(document.shown, self.case.view.vault, document.page.path)
            )
        if extra == "checks":
            return "\n".join(f"line {one.finding.line}: {one.finding.message}" for one in self.case.faults)
        if extra == "runs":
            return "\n".join(
                f"run {run.number}: {outcome.rating} ({outcome.confidence}; {outcome.tally}): {claim.text}"
                for run in reversed(self.earlier)
                for claim, outcome in zip(run.claims.claims, run.outcomes.values(), strict=True)
            )
        if extra == "fixes":
            return "\n".join(
                f"{one.level}: {one.words} " + (f"is now: {one.replacement}" if one.fixed else "is open")
                for one in self.issues
                if one.disposition != "reject"
            )
        return {"history": self.history, "markup": document.markup, "claims": listed(claims.claims)}[extra]


def run_locally(number: int, case: AuditInput, judge: CitationJudge | None) -> Run:
    """Run without a panel: code and the local model each have one vote."""
    claims, outcomes = claims_by_rule(case.sentences, case.today.year), {}
    for claim in claims.claims:
        evidence, _ = local_evidence.weigh(case, claim, judge)
        against = next((piece for piece in evidence if piece.stance == "contradicts"), None)
        clash = clash_with_source(claim.text, against.quote) if against else None
        replacement = swapped(claim.words, *clash.swap) if clash and clash.swap else None
        note = clash.detail if clash else ""
        vote = Vote(
            claim.id,
            "local",
            "FALSE" if against else "MOSTLY TRUE",
            LEAST_CONFIDENCE,
            note,
            evidence,
            "",
            replacement,
        )
        outcomes[claim.id] = _with_code_verdict(case, claim, take_vote([vote] if evidence else []))
    # That no tier was rated is said once, and is no finding against each claim.
    rated = [
        (claim, outcomes[claim.id]) for claim in claims.claims if outcomes[claim.id].rating != "MOSTLY TRUE"
    ]
    notes = (
        local_evidence.NOT_FULL if judge else local_evidence.NO_JUDGE,
        "No panel of reviewers sat.",
        *case.notes,
    )
    return Run(
        number, claims, outcomes, tuple(issues_of(case, number, rated, ())), notes=notes, complete=False
    )


def _with_code_verdict(case: AuditInput, claim: Fact, outcome: VoteOutcome) -> VoteOutcome:
    """Replace the vote with code's verdict, where code found the claim at fault."""
    faults = [
        one
        for one in case.faults_in(claim)
        if one.finding.severity == "error" or one.finding.code == "date-misplaced"
    ]
    if not faults:
        return outcome
    finding, _, replacement = min(faults, key=lambda one: one.finding.severity != "error")
    offered = (vote.replacement for vote in outcome.votes if vote.replacement is not None)
    rating: Rating = "FALSE" if finding.severity == "error" else "MIXED"
    ruling = Vote(claim.id, "code", rating, 100, finding.message, replacement=next(offered, replacement))
    if ruling.rating == "MIXED" and outcome.rating in ("FALSE", "MOSTLY FALSE"):
        return outcome
    return VoteOutcome(ruling.rating, ruling.confidence, "code", outcome.votes, ruling)
