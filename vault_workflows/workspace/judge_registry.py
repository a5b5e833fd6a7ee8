"""The judges that the settings allow. Nothing is loaded, opened or called until it is needed."""

import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from vault_audit.core.protocols import Cache
from vault_workflows.settings.schema import Settings

if TYPE_CHECKING:
    from vault_audit.judges.claude.asker import Asker
    from vault_audit.judges.claude.connection import Connection
    from vault_audit.judges.claude.spending import Budget
    from vault_audit.judges.large.judge import LargeJudge
    from vault_audit.judges.large.ladder import Ladder, PaidAnswers
    from vault_audit.judges.large.request import Call
    from vault_audit.judges.local.nli import LocalModel
    from vault_audit.judges.programs.asker import ProgramAsker
    from vault_audit.judges.protocols import CitationJudge, SupportQuestion
    from vault_audit.judges.settings import ProgramSettings
    from vault_workflows.state.ledger import Ledger
    from vault_workflows.state.open_batches import OpenBatches

T = TypeVar("T")


class Judges:
    """Safe across threads. Keep one for the life of a process: it remembers a bad key or an outage."""

    def __init__(self, settings: Settings, cache: Cache, vault: str = "") -> None:
        """`vault` names the vault in the ledger, which keeps its open batches."""
        self.vault = vault
        self.chosen = settings.chosen_judge
        self.settings = settings
        self.cache = cache
        self.on_download: Callable[[str, int, int], None] | None = None
        """Told how a model's download goes, in place of a bar on stderr."""
        self.cores: int | None = None
        """How many cores the local model may keep busy, if not all."""
        self._made: dict[str, Any] = {}
        self._lock = threading.RLock()

    @property
    def label(self) -> str:
        """Who judges, for a report: Claude's model, or else the judge's name."""
        return self.chosen.model(self.settings) if self.chosen.asks_claude else self.chosen.name

    @property
    def citation(self) -> "CitationJudge | None":
        """The chosen judge. Take it once for a run, since a large one remembers what failed in that run."""
        return self.chosen.make(self) if self.chosen.make else None

    @property
    def local(self) -> "LocalModel | None":
        return self.local_reviewer if self.chosen.is_on else None

    @property
    def local_reviewer(self) -> "LocalModel":
        """The local model, whichever judge is chosen."""
        return self._once("model", self._local_model)

    @property
    def local_judge(self) -> "CitationJudge | None":
        from vault_audit.judges.local.judge import LocalJudge

        model = self.local
        return self._once("local judge", lambda: LocalJudge(model, self.cache)) if model else None

    @property
    def asker(self) -> "Asker | None":
        """Claude under the daily cap. None unless the user chose Claude: a key alone is not consent."""
        if not self.chosen.asks_claude:
            return None
        return self._once("asker", lambda: self.daily_asker(self.settings.claude.model))

    def large(self, defer: "Callable[[Call], None] | None" = None) -> "LargeJudge":
        """Return the chosen large model as a judge, for one run. With `defer`, its calls go into a batch."""
        from vault_audit.judges.large.judge import LargeJudge
        from vault_audit.judges.large.risk import riskiest_first

        def by_risk(questions: "list[SupportQuestion]") -> "list[SupportQuestion]":
            return riskiest_first(questions, self.local_judge if self._has_local_model() else None)

        if self.asker is None:
            return LargeJudge(self._program, self.cache, self.claims_left, by_risk)
        return LargeJudge(self.asker, self.cache, self.claims_left, by_risk, self.batches.queued, defer)

    def ladder(self, large: "LargeJudge | PaidAnswers | None" = None) -> "Ladder":
        """Return the large model with the local one around it. A program never has that downloaded."""
        from vault_audit.judges.large.judge import LargeJudge
        from vault_audit.judges.large.ladder import Ladder

        large, local = large or self.large(), self.local_judge
        assert local is not None
        stands_in = isinstance(large, LargeJudge) and (self.chosen.asks_claude or self._has_local_model())
        return Ladder(large, local, self.settings.sends_only_doubtful, stands_in)

    def paid_answers_only(self) -> "PaidAnswers":
        """Return a judge that repeats what the chosen large model has answered, and never calls it."""
        from vault_audit.judges.large.ladder import PaidAnswers

        return PaidAnswers(self.large())

    def claims_left(self) -> int:
        """Say about how many claims today's cap still lets the chosen large model be asked about."""
        from vault_audit.judges.large.request import MOST_CLAIMS, TOKENS_OF_A_CALL, TOKENS_OF_A_CLAIM

        if self.asker is None:
            return self._program.calls_left() * MOST_CLAIMS
        left = self.settings.budget.daily_usd - self.ledger.today().capped_usd
        call, claim = (self.asker.price(*tokens).usd for tokens in (TOKENS_OF_A_CALL, TOKENS_OF_A_CLAIM))
        return max(int((left - call) / claim), 0) if claim else sys.maxsize

    @property
    def batches(self) -> "OpenBatches":
        from vault_workflows.state.open_batches import OpenBatches

        return OpenBatches(self.ledger, self.vault, self.connection.endpoint.base_url)

    def asker_with_budget(self, usd: float) -> "Asker | None":
        """Return Claude under a new budget of its own, apart from the daily cap."""
        if not self.chosen.asks_claude:
            return None
        return self._asker(self.ledger.for_one_run(usd), self.settings.claude.model)

    def daily_asker(self, model: str) -> "Asker":
        """Return Claude for a caller that has consent in another form, such as `--reviewer claude`."""
        return self._asker(self.ledger.daily(self.settings.budget.daily_usd), model)

    def program_asker(self, name: str, settings: "ProgramSettings") -> "ProgramAsker":
        from vault_audit.judges.programs.asker import ProgramAsker
        from vault_audit.judges.programs.runner import PROGRAMS

        cap = self.settings.budget.daily_program_calls
        return self._once(
            f"{name} {settings}", lambda: ProgramAsker(PROGRAMS[name], settings, self.ledger, cap)
        )

    @property
    def ledger(self) -> "Ledger":
        from vault_workflows.state.ledger import Ledger

        return self._once("ledger", Ledger)

    @property
    def problem(self) -> str:
        """Why the large model could not be used when it was last needed, or empty."""
        return next((caller.problem for caller in self._callers() if caller.problem), "")

    def notices(self) -> list[str]:
        """Return what the user must hear, such as a refused key. Each is handed out once."""
        return [notice for caller in self._callers() for notice in caller.notices()]

    def release_if_idle(self) -> None:
        """Free the local model's memory if it has gone unused."""
        if local := self._made.get("model"):
            local.release_if_idle()

    def close(self) -> None:
        with self._lock:
            made, self._made = self._made, {}
        for name in ("model", "ledger"):
            if name in made:
                made[name].close()

    @property
    def connection(self) -> "Connection":
        from vault_audit.judges.claude.connection import Connection
        from vault_audit.judges.claude.endpoint import Endpoint

        return self._once("connection", lambda: Connection(Endpoint(self.settings.claude)))

    @property
    def _program(self) -> "ProgramAsker":
        return self._once("program", lambda: self.program_asker(self.chosen.name, self.settings.program))

    def _callers(self) -> "list[Connection | ProgramAsker]":
        return [self._made[name] for name in ("connection", "program") if name in self._made]

    def _has_local_model(self) -> bool:
        return self.local_reviewer.is_downloaded()

    def _asker(self, budget: "Budget", model: str) -> "Asker":
        from vault_audit.judges.claude.asker import Asker
        from vault_audit.judges.claude.endpoint import Endpoint

        settings = self.settings.claude
        if model != settings.model:
            settings = msgspec.structs.replace(settings, model=model, input_price=None, output_price=None)
        return Asker(self.connection, budget, self.cache, Endpoint(settings))

    def _local_model(self) -> "LocalModel":
        from vault_audit.judges.local.nli import LocalModel

        model = LocalModel(self.settings.local)
        model.download.report = self.on_download
        model.cores = self.cores or model.cores
        return model

    def _once(self, name: str, make: Callable[[], T]) -> T:
        with self._lock:
            if name not in self._made:
                self._made[name] = make()
            return cast(T, self._made[name])
