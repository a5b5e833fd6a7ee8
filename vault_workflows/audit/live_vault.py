"""A handle on a vault for a process that runs for long: the daemon, the MCP server, the language server."""

import gc
from pathlib import Path

from vault_adapter.errors import CitewatchError
from vault_adapter.markdown.page import Page
from vault_adapter.markdown.parse import parse_page
from vault_adapter.vault.conventions import CONVENTIONS_FILE
from vault_adapter.vault.layout import detect_layout
from vault_adapter.vault.silenced import SILENCING_FILES
from vault_audit.core.quotes import windows
from vault_audit.judges.protocols import CitationJudge
from vault_workflows.audit.pipeline import audit_snapshot
from vault_workflows.settings.schema import JudgeName, load_settings
from vault_workflows.state.paths import config_file
from vault_workflows.state.results import PageResult
from vault_workflows.workspace.workspace import Workspace, open_workspace

_RULE_FILES = (CONVENTIONS_FILE, *SILENCING_FILES)
_OBSIDIAN_FILES = (".obsidian/app.json", ".obsidian/templates.json")


class LiveVault:
    """Keeps a workspace true to the settings and the vault's conventions as they change."""

    def __init__(self, root: Path, judge: JudgeName | None = None) -> None:
        self._judge = judge
        self.ws = open_workspace(root, judge)
        self.problem: CitewatchError | None = None
        """Why the newest settings or conventions are not in force."""
        self._rules = self._rule_signatures()

    def current(self) -> Workspace:
        """List the files again and return the vault as it is now, or raise why its rules cannot be read."""
        self.ws.vault.files.rescan()
        self.follow_rules()
        if self.problem:
            raise self.problem
        return self.ws

    def follow_rules(self, *, folders: bool = True) -> bool:
        """Open a new workspace if the settings, conventions or `folders` have changed, and say if so."""
        rules = self._rule_signatures()
        if rules == self._rules and not (folders and self._layout_has_changed()):
            return False
        old, same_store = self.ws, rules[-1] == self._rules[-1]
        self._rules, self.problem, settings = rules, None, old.settings
        try:
            settings = load_settings(old.vault.root)
        except CitewatchError as error:
            self.problem = error
        try:
            self.ws = open_workspace(old.vault.root, self._judge, settings=settings)
        except CitewatchError as error:
            self.problem = error
            return False
        if same_store and self.ws.settings == old.settings:
            # The judges are kept, so that a model loads once and a refused key is sent once.
            self.ws.take_over(old)
        else:
            old.close()
        self._rules = self._rule_signatures()
        return True

    def audit_text(self, path: str, text: str, judge: CitationJudge | None = None) -> tuple[Page, PageResult]:
        """Audit text that need not be saved, as the page at `path`. Without `judge`, code alone does."""
        page = parse_page(path, text, style=self.ws.vault.link_style)
        return page, audit_snapshot(self.ws, page, judged=judge is not None, judge=judge)

    def holds(self, result: PageResult) -> bool:
        """Say whether all that a fresh result depends on, apart from its page's text, is unchanged."""
        context = self.ws.context(result.path)
        return result.basis.context == context and all(map(self.ws.view().holds, result.facts))

    def release_memory(self) -> None:
        self.ws.sources.release()
        windows.release()
        gc.collect()

    def _rule_signatures(self) -> tuple[object, ...]:
        vault = self.ws.vault
        paths = [*_RULE_FILES, vault.schema_path, vault.link_rules_path, str(config_file())]
        paths += [str(vault.obsidian_root / name) for name in _OBSIDIAN_FILES]
        # Another process may have set a damaged store aside.
        return (*map(vault.files.signature, paths), self.ws.store.database.identity())

    def _layout_has_changed(self) -> bool:
        vault = self.ws.vault
        now = detect_layout(vault.root, vault.conventions)
        return (now.name, now.pages_dir, now.source_dirs) != (
            vault.layout,
            vault.pages_dir,
            vault.source_dirs,
        )
