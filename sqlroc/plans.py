"""Chooses the quickest macro for a call on rows in memory. Every choice gives the same answer."""

import math
from typing import Any

import polars as pl

SAMPLE_SIZE = FEW_ROWS = 20_000

# For each function with a kernel: the arguments that the kernel lacks, and their values when not in use.
_KERNEL_LACKS: dict[str, dict[str, Any]] = {
    "auc": {},
    "youden_cutoff": {},
    "min_cost_cutoff": {"cost_tp": 0, "cost_tn": 0, "max_flagged": None},
    "roc_points": {"max_points": None},
}


def choose(
    function: str, arguments: dict[str, Any], frame: pl.DataFrame | None, score: str
) -> tuple[str, dict[str, Any]]:
    """The macro to call, and its arguments. Without a frame it is the table form, which can spill to disk."""
    if frame is None or function not in _KERNEL_LACKS:
        return function, arguments
    groups = arguments["group_by"]
    sample = frame.select(score, *groups).gather_every(max(1, frame.height // SAMPLE_SIZE))
    if frame.height < FEW_ROWS or 2 * sample.n_unique() < sample.height:  # Grouping by score leaves little to sort.
        return function if function == "roc_points" else f"sqlroc_plain_{function}", arguments
    lacks = _KERNEL_LACKS[function]
    costs = [arguments[name] for name in ("cost_fp", "cost_fn") if name in arguments]
    kernel_applies = (
        "weight" not in arguments
        and (not function.endswith("cutoff") or not any(frame.drop(score).null_count().row(0)))
        and all(arguments[name] == unused for name, unused in lacks.items())
        and all(type(cost) in (int, float) and math.isfinite(cost) for cost in costs)
        # A kernel pays for each group in Python.
        and (not groups or 2 * sample.select(groups).n_unique() < sample.height)
    )
    if kernel_applies:
        return f"sqlroc_listed_{function}", {name: value for name, value in arguments.items() if name not in lacks}
    return function, arguments
