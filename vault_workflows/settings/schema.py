"""The user's settings, in config.toml."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec.structs import replace

from vault_adapter.files.listing import path_on_disk
from vault_adapter.files.toml_config import Section, doc, load_toml
from vault_audit.coherence.settings import CoherenceSettings
from vault_audit.core.web.settings import WebSettings
from vault_audit.facts.settings import FactsSettings
from vault_audit.gates.settings import ConfidenceSettings, GateSettings, McpSettings, SearchSettings
from vault_audit.judges.local.settings import LocalSettings
from vault_audit.judges.registry import JUDGES, LOCAL
from vault_audit.judges.registry.entry import Judge
from vault_audit.judges.settings import BudgetSettings, ClaudeSettings, ProgramSettings, ReviewSettings
from vault_audit.veracity.settings import VeracitySettings
from vault_workflows.settings.watch import SweepSettings, WatchSettings
from vault_workflows.state.paths import config_file

if TYPE_CHECKING:
    JudgeName = str
else:
    JudgeName = Literal[tuple(JUDGES)]


class Settings(Section, frozen=True):
    judge: Annotated[
        JudgeName,
        doc("Who judges meaning. All but `none` and `local` send your text to a large model."),
    ] = LOCAL.name
    vault_judges: Annotated[
        dict[str, JudgeName] | None,
        doc("The judge of single vaults, by folder, in place of `judge`. `citewatch init --judge` adds one."),
    ] = None
    quotes: Annotated[
        Literal["tolerant", "literal"], doc("`literal` asks for an exact match, with only whitespace folded.")
    ] = "tolerant"
    source_roots: Annotated[tuple[str, ...], doc("Folders outside the vault that a citation may read.")] = ()
    bibliography: Annotated[
        tuple[str, ...], doc("BibTeX or CSL files, anywhere, in which keys are looked up.")
    ] = ()
    exclude: Annotated[tuple[str, ...], doc("Patterns of files that are not pages, in every vault.")] = ()
    log: Annotated[
        Literal["auto", "always", "never"],
        doc("When a wiki's log.md gets entries. `auto` means only where the wiki is not in git."),
    ] = "auto"
    watch: WatchSettings = WatchSettings()
    sweep: SweepSettings = SweepSettings()
    local: LocalSettings = LocalSettings()
    claude: ClaudeSettings = ClaudeSettings()
    program: ProgramSettings = ProgramSettings()
    budget: BudgetSettings = BudgetSettings()
    review: ReviewSettings = ReviewSettings()
    gates: GateSettings = GateSettings()
    confidence: ConfidenceSettings = ConfidenceSettings()
    search: SearchSettings = SearchSettings()
    mcp: McpSettings = McpSettings()
    coherence: CoherenceSettings = CoherenceSettings()
    facts: FactsSettings = FactsSettings()
    veracity: VeracitySettings = VeracitySettings()
    web: WebSettings = WebSettings()

    @property
    def chosen_judge(self) -> Judge:
        return JUDGES[self.judge]

    @property
    def sends_only_doubtful(self) -> bool:
        if self.chosen_judge.asks_claude or self.program.send is None:
            return self.claude.send == "doubtful"
        return self.program.send == "doubtful"


def load_settings(root: Path | None = None) -> Settings:
    """Read the user's settings. With `root`, `judge` is the one that they chose for that vault."""
    settings = load_toml(Settings, config_file())
    for folder, judge in (settings.vault_judges or {}).items():
        if root and path_on_disk(Path(folder)) == path_on_disk(root):
            return replace(settings, judge=judge)
    return settings
