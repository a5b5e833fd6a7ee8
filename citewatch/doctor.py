"""What `doctor` looks at. Each check says what it found and, where that is wrong, what to do."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from citewatch.recommend import WHAT_IS_SENT, installed_judges, no_program, recommendation
from citewatch.setup import git as git_setup
from citewatch.setup.agents import AGENTS
from citewatch.tray.availability import tray_problem
from daemon.control.status import read_status
from daemon.events.watcher import LIMIT_REMEDY, watch_limit
from daemon.service.install import service_state
from daemon.service.task_scheduler import opens_a_window
from vault_adapter.errors import CitewatchError
from vault_adapter.files.git import in_git
from vault_adapter.sources.cache import Sources
from vault_adapter.sources.library import zotero
from vault_adapter.vault.discovery import find_root
from vault_adapter.vault.silenced import damage
from vault_adapter.vault.vault import Vault
from vault_audit.catalog import all_codes
from vault_audit.core.protocols import UnavailableError
from vault_audit.core.reasons import Reason
from vault_audit.judges.claude.api_key import find_key, key_remedy
from vault_audit.judges.claude.endpoint import ANTHROPIC_URL, Endpoint
from vault_audit.judges.local.models import has_runtime
from vault_audit.judges.local.nli import LocalModel
from vault_audit.judges.local.profile import unused_downloads
from vault_audit.judges.programs.runner import PROGRAMS, command_of
from vault_audit.judges.registry import CLAUDE, NO_JUDGE
from vault_audit.judges.settings import ClaudeSettings
from vault_workflows.audit.parallel import audit_pages
from vault_workflows.audit.staleness import out_of_date
from vault_workflows.reports.escape import count, one_line
from vault_workflows.reports.phrases import unread_words
from vault_workflows.reports.unchecked import why_unchecked
from vault_workflows.settings.schema import Settings, load_settings
from vault_workflows.state.paths import config_file, vault_dir
from vault_workflows.state.tally import Tally
from vault_workflows.workspace.workspace import open_workspace

_PAGES_SAMPLED = 200


class Check(NamedTuple):
    name: str
    state: Literal["ok", "note", "problem"]
    found: str
    remedy: str = ""


def run_checks(given: Path | None) -> Iterator[Check]:
    """Nothing is sent anywhere, downloaded or written to the vault."""
    root = None
    # What is wrong with the vault is told after the settings.
    with contextlib.suppress(CitewatchError):
        root = find_root(given)
    try:
        settings = load_settings(root)
        where = config_file() if config_file().exists() else f"The defaults; there is no {config_file()}"
        yield Check("settings", "ok", f"{where}. The judge is `{settings.judge}`.")
    except CitewatchError as error:
        settings = Settings()
        yield Check("settings", "problem", error.cause, error.remedy)
    try:
        root = find_root(given)
        vault = Vault(root, source_roots=settings.source_roots, exclude=settings.exclude)
        yield from _vault(vault)
        yield from _references(vault, settings)
        yield from _outdated_hooks(root)
    except CitewatchError as error:
        yield Check("vault", "problem", error.cause, error.remedy)
    yield _judge(settings)
    yield _model(settings)
    yield from _unused_models(settings)
    yield _key(settings)
    yield _reviewers(settings)
    if root:
        yield _watch_limits(root)
        try:
            yield from _unchecked_claims(root, settings)
            yield from _running(root)
        except CitewatchError as error:
            yield Check("daemon", "problem", error.cause, error.remedy)
        except (OSError, sqlite3.Error) as error:
            yield Check("daemon", "problem", f"Its state cannot be read: {error}.", "Check CITEWATCH_HOME.")
    problem = tray_problem()
    yield (
        Check("tray", "note", problem.cause, problem.remedy)
        if problem
        else Check("tray", "ok", "It can be shown.")
    )


def _vault(vault: Vault) -> Iterator[Check]:
    held = f"{count(len(vault.pages()), 'page')} and {count(len(vault.source_paths()), 'source')}"
    if vault.is_wiki:
        yield Check("vault", "ok", f"{vault.root} is a wiki with {held}.")
    else:
        remedy = "It gets reports, but no stamps or log. `citewatch init` makes it one."
        yield Check("vault", "note", f"{vault.root} has {held}, and is not a wiki.", remedy)
    if not os.access(vault.root, os.W_OK):
        yield Check("vault", "problem", "It cannot be written to.", "Grant that, or use `audit --no-write`.")
    if vault.layout == "convention" and not vault.citation_rules:
        yield Check(
            "vault", "note", "SCHEMA.md has no Citations section.", "`citewatch fix --all` offers one."
        )
    for code in sorted(set(vault.conventions.disable) - all_codes().keys()):
        yield Check(
            "vault", "problem", f"`disable` names no code `{code}`.", "`citewatch explain` lists them."
        )
    yield from (Check("vault", "note", warning) for warning in vault.warnings)
    yield from (Check("vault", "problem", message) for message in damage(vault))
    if vault.is_wiki and in_git(vault.root):
        yield _merge_driver(vault.root)


def _references(vault: Vault, settings: Settings) -> Iterator[Check]:
    """Check the bibliographies, and whether Zotero's files can be reached."""
    library = Sources(
        vault, state_dir=vault_dir(vault.root), bibliographies=settings.bibliography
    ).bibliographies
    read = [library.read(path) for path in library.paths("", "")]
    for one in read:
        found = one.error or f"{one.path} has {count(len(one.entries), 'key')}."
        yield Check("sources", "problem" if one.error else "ok", found)
    if not (storage := zotero.storage_folder(Path.home())):
        return
    if any(storage.resolve().is_relative_to(root) for root in (vault.root, *vault.source_roots)):
        found = f"Its files in {storage} can be read."
        if storage.resolve() in vault.source_roots:
            found += f" With {storage.parent} in `source_roots`, so could links to a whole item."
        yield Check("zotero", "ok", found)
    else:
        roots = json.dumps([*settings.source_roots, storage.parent.as_posix()], ensure_ascii=False)
        remedy = f"To check quotes against them, put `source_roots = {roots}` at the top of {config_file()}."
        yield Check("zotero", "note", f"Its files are in {storage}, outside the vault.", remedy)


def _outdated_hooks(root: Path) -> Iterator[Check]:
    for name, setup in AGENTS.items():
        if setup.is_outdated(root):
            found = f"{setup.hooks_file} has a command that some agents fail to run."
            yield Check("hooks", "problem", found, f"Run `citewatch setup {name}` again.")


def _merge_driver(root: Path) -> Check:
    if git_setup.is_installed(root):
        return Check("git", "ok", "The merge driver is set up in this clone.")
    found = "The stamps of a page that two clones have edited would conflict in a merge."
    return Check("git", "note", found, "Run `citewatch setup git` in each clone.")


def _unchecked_claims(root: Path, settings: Settings) -> Iterator[Check]:
    """Total why claims are unchecked, in the stored results and in a sample of the pages that have none."""
    try:
        ws = open_workspace(root, NO_JUDGE.name, write=False, settings=settings)
    except CitewatchError:  # The check of the vault has said why.
        return
    with contextlib.closing(ws):
        stale = out_of_date(ws)
        unknown = [*stale.changed, *stale.affected]
        sample = unknown[:: len(unknown) // _PAGES_SAMPLED + 1]
        outdated = {*unknown, *stale.gone}
        tally = Tally()
        example = None
        stored = (entry for entry in ws.store.entries() if entry.path not in outdated)
        for entry in chain(stored, audit_pages(ws, sample, workers=1)):
            tally.add(entry.tally)
            if entry.tally.unread and not example:
                example = one_line(entry.unpack().unread[0], 80), entry.path
    left = len(unknown) - len(sample)
    rest = f" {count(left, 'page')} not yet audited may hold more." if left else ""
    for reason, number in why_unchecked(tally).items():
        remedy = reason.remedy
        if reason in (Reason.NO_JUDGE, Reason.JUDGE_FAILED) and settings.chosen_judge.is_on:
            remedy = "Run `citewatch audit --all`."
        yield Check("claims", "note", f"{number:,} unchecked: {reason.why}{rest}", remedy)
    if example:
        words = unread_words(tally.unread, *example)
        yield Check(
            "citations", "note", f"{words}.{rest}", "docs/citations.md lists the forms that are read."
        )


def _judge(settings: Settings) -> Check:
    chosen, installed = settings.chosen_judge, installed_judges(settings)
    paths = {one.judge.name: one.path for one in installed}
    if chosen.is_program and chosen.name not in paths:
        return Check("judge", "problem", *no_program(settings, chosen.name))
    if chosen.is_program:
        runs = count(settings.budget.daily_program_calls, "time")
        found = f"{paths[chosen.name]} judges, and runs at most {runs} a day. Its login was not tried."
        return Check("judge", "ok", found, WHAT_IS_SENT.replace("would be", "is"))
    if chosen.is_paid:
        return Check("judge", "ok", f"{settings.claude.model} judges.")
    if not installed:
        found = "No coding agent was found that could judge: Claude Code, Codex or Gemini CLI."
        return Check("judge", "note", found, "A large model finds far more errors; see docs/judges.md.")
    choose = f"Try `citewatch audit --all --sample 200 --judge {installed[0].judge.name}`."
    return Check(
        "judge", "note", f"Found {', '.join(paths.values())}.", f"{recommendation(installed[0])} {choose}"
    )


def _model(settings: Settings) -> Check:
    model, chosen = LocalModel(settings.local), settings.chosen_judge
    is_needed = chosen.is_on and (not chosen.is_program or settings.sends_only_doubtful)
    if not has_runtime():
        remedy = "Install citewatch with Python 3.11 to 3.14."
        return Check(
            "model",
            "problem" if is_needed else "note",
            "onnxruntime is not installed.",
            remedy,
        )
    if not model.is_downloaded():
        size = f" ({model.files.megabytes} MB)" if model.files.megabytes else ""
        stuck = is_needed and (model.files.is_folder or not settings.local.download)
        remedy = (
            "Check `local.model` and `local.download`."
            if stuck
            else "It is downloaded when it is first needed."
        )
        return Check(
            "model", "problem" if stuck else "note", f"{model.files.name}{size} is not here.", remedy
        )
    try:
        model.entail([("The kiln is hot.", "The kiln is cold.")])
    except UnavailableError as error:
        return Check("model", "problem", f"{error.reason}.", "Until then, meaning is not checked.")
    finally:
        model.close()
    return Check("model", "ok", f"{model.files.name} loads and answers.")


def _unused_models(settings: Settings) -> Iterator[Check]:
    for files in unused_downloads(settings.local):
        said = f"{files.name} ({files.megabytes} MB) is on this machine, and your settings do not use it."
        yield Check("model", "note", said, f"Unless another program needs it, you can delete {files.home}")


def _key(settings: Settings) -> Check:
    endpoint = Endpoint(settings.claude)
    key, remedy = find_key(endpoint), key_remedy(endpoint)
    origin = key and key.origin
    if not settings.chosen_judge.asks_claude and settings.review.reviewer != CLAUDE.name:
        found = f"There is one in {origin}, and it is not used." if origin else "None is needed."
        return Check("key", "ok", found, 'Claude is asked only with `judge = "claude"`.')
    if origin:
        service = "A service does not see your shell's variables, so give it the key through the keyring."
        return Check(
            "key",
            "ok",
            f"There is one in {origin}; it was not tried.",
            "" if "keyring" in origin else service,
        )
    if endpoint.is_anthropic:
        return Check("key", "problem", "No Anthropic key was found.", remedy)
    if not endpoint.is_self_hosted and find_key(Endpoint(ClaudeSettings(base_url=ANTHROPIC_URL))):
        found = f"Your Anthropic key is not sent to {endpoint.host}, which has no key of its own."
        return Check("key", "problem", found, remedy)
    return Check("key", "note", f"There is none, which is right if {endpoint.host} asks for none.", remedy)


def _reviewers(settings: Settings) -> Check:
    named = settings.review.reviewer
    commands = {name: command_of(program, settings.review.program) for name, program in PROGRAMS.items()}
    found = [
        command[0]
        for name, command in commands.items()
        if command and (name == named or not PROGRAMS[name].only_if_named)
    ]
    if named in commands and not commands[named]:
        return Check(
            "reviewers", "problem", f"The reviewer `{named}` was not found.", "Install it, or check [review]."
        )
    if found:
        return Check("reviewers", "ok", f"Found {', '.join(found)}.")
    return Check(
        "reviewers",
        "note",
        "Neither codex nor gemini is installed.",
        "codex gives a stronger second opinion.",
    )


def _watch_limits(root: Path) -> Check:
    needed, allowed = watch_limit(root) or (0, 0)
    if not allowed:
        return Check("watch limits", "ok", "This system has none.")
    found = f"The vault needs {needed:,} of {allowed:,} watches."
    return (
        Check("watch limits", "problem", found, LIMIT_REMEDY)
        if needed > allowed
        else Check("watch limits", "ok", found)
    )


def _running(root: Path) -> Iterator[Check]:
    status, service = read_status(root), service_state(root)
    if status.pid is None:
        yield Check("daemon", "note", "It is not running.", "Run `citewatch watch`.")
    else:
        yield Check("daemon", "ok", f"Process {status.pid} is watching.")
    yield from (Check("daemon", "problem", trouble) for trouble in status.troubles)
    if service.installed and opens_a_window():
        found = "This Python's pythonw.exe is a console program, so a window opens at logon."
        yield Check("service", "note", found, "Upgrade uv, and install citewatch again.")
    if not service.installed:
        yield Check("service", "note", "None is installed.", "Run `citewatch service install`.")
    elif service.outdated or not service.running:
        found = "It starts another citewatch than this one." if service.outdated else "It is not running."
        yield Check("service", "problem", found, "Run `citewatch service install` again.")
    else:
        yield Check("service", "ok", f"{service.name} is running.")
