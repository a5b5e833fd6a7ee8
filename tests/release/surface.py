"""The public surface, as a list of lines. A release may add lines to it, and may never lose one.

python -m tests.release.surface > tests/release/surface.txt
"""

import asyncio
import inspect
import json
import os
import shutil
import tempfile
from pathlib import Path

from click.testing import CliRunner

import citewatch
from citewatch.cli.main import group
from citewatch.mcp_server import make_server
from docs.generate import contexts
from tests.conftest import PROJECT
from vault_adapter.files.toml_config import keys_of
from vault_adapter.markdown.stamps import MARK_KEYS, STAMP_FIELDS
from vault_adapter.vault.conventions import Conventions
from vault_audit.catalog import all_codes
from vault_workflows.settings.schema import Settings

REPORTING = [
    "audit kiln --reviewer command",
    "audit --all",
    "audit kiln --estimate",
    "audit --all --sample 1000",
    "dismiss kiln quote-edited --reason known",
    "dismiss --list",
    *("evidence kiln", "baseline --no-write", "baseline --yes", "baseline --list", "baseline --remove --yes"),
    *("sweep", "status", "service status", "doctor", "explain quote-altered", "verify kiln"),
    *("mark-verified kiln firing --verifier me --accept-unchecked", "confidence", "search kiln"),
    *("coherence conflict --judge local", "coherence kiln --check"),
    *(
        "facts annual-report.md --judge local",
        "facts kiln --estimate",
        "veracity annual-report.md --judge local",
    ),
]
SETTINGS = """
judge = "none"
[search]
embeddings = false
[review]
command = ["echo", '[{"type": "internal-contradiction", "where": "line 1", "detail": "So."}]']
"""
KEYED_BY_DATA = ("counts", "votes")


def keys_in(value, path):
    if isinstance(value, dict) and not path.endswith(KEYED_BY_DATA):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys_in(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys_in(inner, f"{path}[]")


def json_lines(scratch):
    vault = shutil.copytree(PROJECT / "examples/vault", scratch / "vault")
    shutil.copy(PROJECT / "examples/annual-report.md", vault)
    (vault / "conflict.md").write_text("Drafts are kept 30 days. Drafts are kept 45 days.\n")
    Path(os.environ["CITEWATCH_HOME"], "config.toml").write_text(SETTINGS)
    for command in REPORTING:
        done = CliRunner().invoke(
            group, [*command.split(), "--vault", str(vault), "--format", "json"], catch_exceptions=False
        )
        data = json.loads(done.stdout)
        yield from keys_in(data, f"json {data['schema']} ")


def lines(scratch):
    found = list(json_lines(scratch))
    for context in contexts():
        found.append(f"command {context.command_path}")
        for parameter in context.command.params:
            name = f"command {context.command_path} {parameter.param_type_name}"
            found += [f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts)]
            found += [
                f"{name} {parameter.opts[0]}={choice}" for choice in getattr(parameter.type, "choices", ())
            ]
    found += [f"setting {key.name}" for key in keys_of(Settings)] + [
        f"convention {key.name}" for key in keys_of(Conventions)
    ]
    found += [f"code {code.name} {code.severity}" for code in all_codes().values()]
    found += [f"stamp {key}" for key in (*STAMP_FIELDS, *MARK_KEYS)]
    for tool in asyncio.run(make_server(scratch, "none").list_tools()):
        schema = tool.input_schema
        found += [
            f"mcp {tool.name} {name}{'' if name in schema.get('required', ()) else '?'}"
            for name in schema["properties"]
        ]
    for name in citewatch.__all__:
        parameters = inspect.signature(getattr(citewatch, name)).parameters.values()
        found += [f"python {name} {at} {one.name} {one.kind.name}" for at, one in enumerate(parameters)]
    return sorted(set(found))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CITEWATCH_HOME"] = folder
        print("\n".join(lines(Path(folder))))
