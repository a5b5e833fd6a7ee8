"""The judges that the settings allow. Nothing is loaded, opened or called until it is needed."""

import threading
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgspec

from vault_audit.core.protocols import Cache
from vault_workflows.settings.schema import Settings

if TYPE_CHECKING:
    from vault_audit.judges.claude.asker import Asker
    from vault_audit.judges.claude.calls import Call
    from vault_audit.judges.claude.connection import Connection
    from vault_audit.judges.claude.spending import Budget
    from vault_audit.judges.local.nli import LocalModel
    from vault_audit.judges.programs.asker import ProgramAsker
    from vault_audit.judges.protocols import CitationJudge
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
        """Who judges, for a report: `none`, `local`, or the model's name."""
        return self.chosen.model(self.settings) if self.chosen.sends_text else self.chosen.name

    @property
    def citation(self) -> "CitationJudge | None":
        make = self.chosen.make
        return self._once("citation", lambda: make(self)) if make else None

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

        return LocalJudge(self.local, self.cache) if self.local else None

    @property
    def asker(self) -> "Asker | None":
        """Claude under the daily cap. None unless the user chose Claude: a key alone is not consent."""
        if not self.chosen.asks_claude:
            return None
        return self._once("asker", lambda: self.daily_asker(self.settings.claude.model))

    def claude_judge(self, defer: "Callable[[Call], None] | None" = None) -> "CitationJudge":
        """Return the judge `claude`. With `defer`, each call is handed to that in place of being made."""
        from vault_audit.judges.claude.judge import ClaudeJudge
        from vault_audit.judges.claude.ladder import Ladder

        asker, local, deferred = self.asker, self.local_judge, set[str]()
        assert asker is not None and local is not None

        def queued(keys: Collection[str]) -> set[str]:
            return self.batches.queued(keys) | deferred.intersection(keys)

        def defer_once(call: "Call") -> None:
            assert defer is not None
            defer(call)
            deferred.update(call.keys)

        claude = ClaudeJudge(asker, queued, defer_once if defer else None)
        return Ladder(claude, local, only_doubtful=self.settings.claude.send == "doubtful")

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
        """Why Claude could not be used when it was last needed, or empty."""
        return self.connection.problem if "connection" in self._made else ""

    def notices(self) -> list[str]:
        """Return what the user must hear, such as a refused key. Each is handed out once."""
        return self.connection.notices() if "connection" in self._made else []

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
