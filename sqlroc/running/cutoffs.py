"""Prepares a caller's frame of cutoffs for the macros."""

import polars as pl

from sqlroc.catalog.names import find, listing
from sqlroc.data import frames
from sqlroc.errors import SqlrocError


def of_each_model(cutoffs: pl.DataFrame | None, models: list[str], keys: dict[str, str]) -> list[pl.DataFrame]:
    """Each score's rows, with the columns that the macros read. `keys` are those that rows are matched on, by alias."""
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
    if "model" not in cutoffs.columns or "model" in keys.values():
        return [chosen] * len(models)
    owners = cutoffs["model"].cast(pl.String)
    named = owners.unique(maintain_order=True).to_list()
    if len(models) == 1 and models[0] not in named and len(named) <= 1:
        return [chosen]  # A score may be deployed under another name.
    if strangers := [model for model in models if model not in named]:
        raise SqlrocError(
            f"cutoffs has no row for the model {strangers[0]!r}, only for {listing(named)}. Name the score as its "
            "column `model` does, or drop that column to use the cutoffs for any score."
        )
    return [chosen.filter(owners == model) for model in models]
