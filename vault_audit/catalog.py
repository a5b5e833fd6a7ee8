"""Every finding code."""

import difflib
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from vault_adapter.errors import CitewatchError
from vault_audit.citations import checks
from vault_audit.core.finding import Code

_GROUPS = {
    "Pages": ("core.codes",),
    "Citations": (
        "citations.codes",
        "citations.source_codes",
        *(f"citations.checks.{module.name}" for module in iter_modules(checks.__path__)),
        "citations.offers",
        "citations.review.codes",
    ),
    "Verification gates": ("gates.codes",),
    "Coherence": ("coherence.codes",),
    "Facts and veracity": ("facts.codes",),
}


def codes_by_audit() -> dict[str, list[Code]]:
    groups = {}
    for title, modules in _GROUPS.items():
        values = [
            value for module in modules for value in vars(import_module(f"vault_audit.{module}")).values()
        ]
        groups[title] = list({value.name: value for value in values if isinstance(value, Code)}.values())
    return groups


@cache
def all_codes() -> dict[str, Code]:
    return {code.name: code for codes in codes_by_audit().values() for code in codes}


def find_code(name: str) -> Code:
    if name in all_codes():
        return all_codes()[name]
    nearest = difflib.get_close_matches(name.lower(), all_codes(), n=1, cutoff=0.5)
    raise CitewatchError(
        f"There is no finding code `{name}`.",
        f"Did you mean `{nearest[0]}`?" if nearest else "`citewatch explain` lists them all.",
    )
