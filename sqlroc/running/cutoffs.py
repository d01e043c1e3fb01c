"""Prepares a caller's frame of cutoffs for the macros."""

from collections.abc import Callable, Iterable

import polars as pl

from sqlroc.catalog.names import find, listing, loose
from sqlroc.data import frames, saved_cutoffs
from sqlroc.data.sources import Source
from sqlroc.errors import PREFIX, SqlrocError
from sqlroc.running.series import ask

_OWN = ("threshold", "lower_is_positive", "model")
_MOST_SCORES = 50


def of_each_model(
    cutoffs: pl.DataFrame | None, models: list[str], keys: dict[str, str], source: Source
) -> list[pl.DataFrame]:
    """Each score's rows, with the columns that the macros read. `keys` are those that rows are matched on, by alias."""
    if cutoffs is not None:  # As in SQL, these names may be in any letter case.
        cutoffs = cutoffs.rename(
            lambda name: loose(name) if loose(name) in _OWN and name not in keys.values() else name
        )
    columns = {"threshold": "threshold"} | keys
    if cutoffs is None or (absent := [name for name in columns.values() if name not in cutoffs.columns]):
        lack = "is None" if cutoffs is None else f"has no column {absent[0]!r}"
        raise SqlrocError(
            f"cutoffs {lack}. It needs `threshold`, and each column that it is matched on: "
            "`group_by`, or in judge_cutoffs `cutoffs_by`, which is [] for one cutoff for all."
        )
    if "lower_is_positive" in cutoffs.columns:
        columns["lower_is_positive"] = "lower_is_positive"
    chosen = cutoffs.select(pl.nth(find(name, cutoffs.columns)).alias(alias) for alias, name in columns.items())
    chosen = chosen.cast(pl.Schema(frames.stand_ins(chosen.schema)))
    chosen = saved_cutoffs.with_keys_typed(chosen, keys, source)
    if "model" not in cutoffs.columns or "model" in keys.values():
        return [chosen] * len(models)
    owners = cutoffs["model"].cast(pl.String)
    named = owners.drop_nulls().unique(maintain_order=True).to_list()
    if strangers := [model for model in models if loose(model) not in map(loose, named)]:
        ask("sqlroc_foreign_model", listing(strangers), listing(named), len(strangers))
    return [chosen.filter(owners == named[find(model, named, kind="model")]) for model in models]


def refuse_unmatched_keys(cutoffs: pl.DataFrame, keys: Iterable[str], columns: Callable[[], list[str]]) -> None:
    """As in sqlroc_own_cutoffs. `columns` gives the source's, which may mean reading a file again."""
    known = {*ask("sqlroc_cutoff_figures"), *map(loose, keys)}
    if others := [name for name in cutoffs.columns if loose(name) not in known]:
        shared = set(map(loose, columns()))
        if unmatched := [name for name in others if loose(name) in shared]:
            ask("sqlroc_unmatched_key", unmatched[0])


def is_lack(error: SqlrocError) -> bool:
    """Whether the error is that rows have no cutoff."""
    return _advice() in str(error)


def all_lacks(errors: list[SqlrocError]) -> SqlrocError:
    """One error for those of several scores."""
    causes = [str(error).removeprefix(PREFIX).partition(f". {_advice()}")[0] for error in errors]
    more = f"; and so for {len(causes) - _MOST_SCORES} more scores" if len(causes) > _MOST_SCORES else ""
    return SqlrocError(f"{'; '.join(causes[:_MOST_SCORES])}{more}. {_advice()}")


def _advice() -> str:
    return str(ask("sqlroc_cutoff_advice"))
