"""The table macros that write their SQL as text, which only DuckDB can run. Here Python writes it."""

from collections.abc import Callable
from typing import Any

from sqlroc.catalog.quoting import literal


def _packed(keys: list[str]) -> str:
    return "{" + ", ".join(f"'g{n}': {key}" for n, key in enumerate(keys, start=1)) + "}" if keys else "true"


def _unpacked(names: list[str]) -> list[str]:
    return [f"r.grp.g{n}" for n in range(1, len(names) + 1)]


def _keyed(source: str, group_by: list[str], key: str | None) -> str:
    return f"SELECT {_packed(group_by)} AS sqlroc_grp, {key or 'NULL'} AS sqlroc_key, * FROM {source}"


def _parted(grouped_rows: str, group_by: list[str]) -> str:
    *groups, across = _unpacked([*group_by, ""])
    parts = f"r.grp AS part, {across} AS across_value"
    return f"SELECT r.* REPLACE ({_packed(groups)} AS grp), {parts} FROM {grouped_rows} AS r"


def _unparted(parted_rows: str, group_by: list[str]) -> str:
    keys = _packed([*_unpacked(group_by), "r.across_value"])
    return f"SELECT r.* EXCLUDE (part, across_value) REPLACE ({keys} AS grp) FROM {parted_rows} AS r"


def _output(result: str, group_by: list[str], across: str | None) -> str:
    keys = dict(zip(group_by, _unpacked(group_by), strict=True)) | ({across: "r.across_value"} if across else {})
    shown = "".join(f"{key} AS {name}, " for name, key in keys.items())
    order = ", ".join([*keys.values(), "r.place"])
    return f"SELECT {shown}* EXCLUDE (grp, place, across_value) FROM {result} AS r ORDER BY {order}"


def adapters(real_names: dict[str, str]) -> dict[str, Callable[..., str]]:
    """By the macro's name. `real_names` are the user's names for the keys."""

    def with_features(source: str, features: Any) -> str:
        aliases = {real_names[alias]: alias for alias in features}
        each = ", ".join(f"sqlroc_feature({literal(name)}, {alias})" for name, alias in aliases.items())
        return f"SELECT *, [{each}] AS sqlroc_features FROM {source}"

    return {
        "sqlroc_keyed": _keyed,
        "sqlroc_parted": _parted,
        "sqlroc_unparted": _unparted,
        "sqlroc_output": _output,
        "sqlroc_with_features": with_features,
    }
