"""TOML files read into msgspec structs, with errors that name the key and the remedy."""

import difflib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, inspect

from vault_adapter.errors import CitewatchError
from vault_adapter.files.read import read_text

# TOML can spell infinity, which no setting means.
_FINITE = sys.float_info.max

Count = Annotated[int, Meta(ge=0)]
PositiveCount = Annotated[int, Meta(ge=1)]
Number = Annotated[float, Meta(ge=0, le=_FINITE)]
PositiveNumber = Annotated[float, Meta(gt=0, le=_FINITE)]
Interval = Annotated[float, Meta(ge=1, le=_FINITE)]
"""Seconds between the runs of something that repeats."""


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a settings file. A field is a key, as in `timeout: Annotated[Number, doc("...")] = 30`.

    Types and bounds are checked by msgspec. For any other rule, `__post_init__` raises ValueError.
    """


SectionT = TypeVar("SectionT", bound=Section)


class Key(NamedTuple):
    """A setting, as the generated reference and the errors tell of it."""

    name: str
    default: Any
    values: str
    doc: str


def doc(text: str) -> Meta:
    """What a setting does, for the generated reference."""
    return Meta(description=text)


def load_toml(kind: type[SectionT], file: Path) -> SectionT:
    """Read `file` as a `kind`. An absent file gives the defaults."""
    if not file.exists():
        return kind()
    import tomli

    try:
        table = tomli.loads(read_text(file))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise CitewatchError(f"{file} is not valid TOML: {error}.", "Mend that line.") from error
    return from_table(kind, table, file)


def from_table(kind: type[SectionT], table: dict[str, Any], file: Path) -> SectionT:
    """`file` is what errors call the table."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise _explained(error, kind, table, file) from error


def keys_of(kind: type[Section], prefix: str = "") -> Iterator[Key]:
    """Every key of a settings class, by its dotted name."""
    for field in msgspec.structs.fields(kind):
        about = inspect.type_info(field.type)
        if isinstance(about, inspect.StructType):
            yield from keys_of(field.type, f"{prefix}{field.name}.")
        else:
            assert isinstance(about, inspect.Metadata) and about.extra_json_schema, f"{field.name} has no doc"
            text = about.extra_json_schema["description"]
            yield Key(prefix + field.name, field.default, _in_words(about.type), text)


def _in_words(kind: inspect.Type) -> str:
    """The values that a type allows."""
    match kind:
        case inspect.BoolType():
            return "true or false"
        case inspect.StrType():
            return "text in quotes"
        case inspect.IntType():
            return f"a whole number, {_bounds(kind)}"
        case inspect.FloatType():
            return f"a number, {_bounds(kind)}"
        case inspect.LiteralType():
            return " or ".join(f'"{choice}"' for choice in kind.values)
        case inspect.VarTupleType():
            return f"a list, each item {_in_words(kind.item_type)}"
        case inspect.DictType():
            return f"a table, each value {_in_words(kind.value_type)}"
        case inspect.UnionType():
            return " or ".join(_in_words(one) for one in kind.types if not isinstance(one, inspect.NoneType))
    raise TypeError(f"A setting cannot be a {kind}.")


def _bounds(kind: inspect.IntType | inspect.FloatType) -> str:
    if kind.gt is not None:
        return f"above {kind.gt:g}"
    if kind.ge is None:
        raise TypeError("A number in the settings needs a lower bound: use Count or Number.")
    if kind.le in (None, _FINITE):
        return f"{kind.ge:g} or more"
    return f"from {kind.ge:g} to {kind.le:g}"


def _explained(error: Exception, kind: type[Section], table: dict[str, Any], file: Path) -> CitewatchError:
    """msgspec's error, which ends in a place such as `$.watch.debounce`, in the file's own terms."""
    if isinstance(error.__cause__, ValueError):
        return CitewatchError(f"In {file}: {error.__cause__}", "Correct that value.")
    message, _, place = str(error).partition(" - at `$")
    steps = re.findall(r"\.(\w+)", place)
    keys = {key.name: key for key in keys_of(kind)}
    if message.startswith("Object contains unknown field"):
        name = ".".join([*steps, message.partition("`")[2].removesuffix("`")])
        return CitewatchError(f"{file} has an unknown key `{name}`.", _suggestion(name, list(keys)))
    name = ".".join(steps)
    if name not in keys:
        return CitewatchError(f"In {file}, `{name}` is a section.", f"Write it as [{name}].")
    value: Any = table
    for step in steps:
        value = value[step]
    return CitewatchError(f"In {file}, `{name}` is {value!r}.", f"Make it {keys[name].values}.")


def _suggestion(name: str, keys: list[str]) -> str:
    sections = {key.partition(".")[0] for key in keys if "." in key}
    misplaced = [key for key in keys if key.rpartition(".")[2] == name.rpartition(".")[2]]
    nearest = misplaced or difflib.get_close_matches(name.lower(), [*keys, *sections], n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean `{nearest[0]}`?"
    return "Remove it; docs/settings.md lists every key."
