"""Fills the templates of sql/views."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from sqlroc.catalog import periods
from sqlroc.catalog.declarations import DECLARED, Declaration
from sqlroc.catalog.macros import read_sql, table_macro
from sqlroc.catalog.quoting import Sql, identifier, literal
from sqlroc.errors import SqlrocError

ROWS = "sqlroc_predictions"
VIEWS = ["summary", "roc", "pr", "sweep", "cutoffs", "costs", "gains", "calibration", "errors"]
MONITORING_VIEWS = ["deployed", "stability", "change", "alarms"]
INTERVALS = ["ci_low", "ci_high", "p_value", "ratio_low", "ratio_high"]

# The templates of the views that can read the deployed cutoffs, where they do.
_AT_CUTOFFS = {
    "deployed": ["with_cutoffs", "deployed"],
    "summary": ["with_cutoffs", "summary_at_cutoffs"],
    "errors": ["with_cutoffs", "with_flags", "errors_at_cutoffs"],
    "change": ["with_cutoffs", "with_flags", "change_at_cutoffs"],
}


def reads_cutoffs(view: str, threshold: float | None) -> bool:
    """Whether the view uses the deployed cutoffs, if there are any. A threshold that was asked for goes first."""
    return view == "deployed" or (view in _AT_CUTOFFS and threshold is None)


@dataclass
class ViewSpec:
    """What the views judge. Values are SQL over the source's columns, and keys their names."""

    source: Sql
    label: Sql
    score: Sql
    group_by: list[str]
    period: tuple[str, str] | None = None
    weight: Sql | None = None
    weight_kind: str | None = None
    lower_is_positive: bool = False
    threshold: float | None = None
    cost_fp: Sql | None = None
    cost_fn: Sql | None = None
    row_columns: dict[str, Sql] = field(default_factory=dict)  # what the errors view shows of each row
    time_zone: str = periods.UTC
    clock: str = periods.IN_UTC  # as in periods.of_moment
    reference: list[str] = field(default_factory=list)  # the first days of the periods to compare the others with
    cutoffs: Sql | None = None  # the table of deployed cutoffs
    cutoffs_by: list[str] = field(default_factory=list)
    cutoffs_model: str | None = None  # the value of the cutoffs' column `model` that stands for the score
    is_standalone: bool = False  # whether the views are for another engine

    def __post_init__(self) -> None:
        if (self.cost_fp is None) != (self.cost_fn is None):
            raise SqlrocError("give both cost_fp and cost_fn, or neither.")
        periods.check(self.period, self.reference or None)

    @property
    def views(self) -> list[str]:
        # Alarms that could never fire would pass for good news.
        compared = ["stability", "change"] + ["alarms"] * self.has_intervals
        return VIEWS + ["deployed"] * bool(self.cutoffs) + compared * bool(self.reference)

    @property
    def has_intervals(self) -> bool:
        return self.weight is None or self.weight_kind is not None

    @property
    def keys(self) -> dict[str, str]:
        keys: dict[str, str] = {name: identifier(name) for name in self.group_by}
        if self.period:
            keys["period"] = periods.of_moment(identifier(self.period[0]), self.period[1], self.clock, self.time_zone)
        if len({name.lower() for name in keys}) < len(self.group_by) + bool(self.period):
            raise SqlrocError("two group columns have one name. With period=, no other may be named 'period'.")
        return keys

    @property
    def checks(self) -> str:
        """SQL that fails on a bad argument."""
        threshold = literal("default" if self.threshold is None else self.threshold)
        kind = literal(self.weight_kind)
        return f"sqlroc_check_weight_kind({kind}, 1) AND sqlroc_check_threshold('threshold', {threshold})"

    def query(self, view: str) -> str:
        """The view's SELECT. Inside it every column has a plain alias, so no user's name can clash with ours."""
        selection = ", ".join(f"{value} AS {alias}" for alias, value in self.columns(view).items())
        return f"WITH {ROWS} AS NOT MATERIALIZED (SELECT {selection} FROM {self.source})\n{self.body(view)}"

    def columns(self, view: str) -> dict[str, str]:
        """What the view reads of the source, by alias."""
        columns = {f"sqlroc_g{index}": key for index, key in enumerate(self.keys.values())}
        columns |= {f"sqlroc_v_{name}": value for name, value in self._values.items() if value is not None}
        if view == "errors":
            columns |= {f"sqlroc_r{index}": value for index, value in enumerate(self.row_columns.values())}
        return columns | self.cutoff_keys if self.is_at_cutoffs(view) else columns

    def is_at_cutoffs(self, view: str) -> bool:
        return self.cutoffs is not None and reads_cutoffs(view, self.threshold)

    @property
    def _values(self) -> dict[str, Sql | None]:
        return {name: getattr(self, name) for name in ("label", "score", "weight", "cost_fp", "cost_fn")}

    def body(self, view: str) -> str:
        """What follows the step that reads the source."""
        groups = {f"sqlroc_g{index}": name for index, name in enumerate(self.keys)}
        shown = groups | {f"sqlroc_r{index}": name for index, name in enumerate(self.row_columns)}
        flags_nothing = "-Infinity" if self.lower_is_positive else "Infinity"
        threshold = 0.5 if self.threshold is None else self.threshold
        fields = {name: f"sqlroc_v_{name}" if value else "1" for name, value in self._values.items()} | {
            "rows": ROWS,
            "groups": "".join(f"{alias} AS {identifier(name)}, " for alias, name in groups.items()),
            "row_columns": ", ".join(f"{alias} AS {identifier(name)}" for alias, name in shown.items()),
            "group_key": _packed(list(groups)),
            "group_order": "".join(f"{alias} ASC NULLS LAST, " for alias in groups),
            "threshold": f"CAST({literal(threshold if math.isfinite(threshold) else None)} AS DOUBLE)",
            "partition": f"PARTITION BY {', '.join(groups)}" if groups else "",
            "direction": "ASC" if self.lower_is_positive else "DESC",
            "any_scale": literal(view == "errors" and self.threshold is not None),
            "finite_threshold": f"NULLIF(threshold, CAST('{flags_nothing}' AS DOUBLE)) AS threshold",
            "cost_columns": ", total_cost, mean_cost" if self.cost_fp else "",
            "estimated_cost": ", estimated_cost" if self.cost_fp else "",
        }
        fields |= self._monitoring_fields(list(groups))
        body = "".join(read_sql("views", f"{name}.sql") for name in self._templates(view))
        # Each {options} stands for those of the call that it ends.
        *calls, rest = body.split("{options}")
        functions = [DECLARED[re.findall(r"FROM (\w+)\(", call)[-1]] for call in calls]
        filled = (
            call.format(**fields) + self._options(function, view, list(groups))
            for call, function in zip(calls, functions, strict=True)
        )
        return "".join(filled) + rest.format(**fields)

    def _templates(self, view: str) -> list[str]:
        if self.is_at_cutoffs(view):
            return _AT_CUTOFFS[view]
        if view in ("calibration", "errors"):
            return ["on_probabilities", view]
        return ["costs_by_ratio" if view == "costs" and not self.cost_fp else view]

    @property
    def cutoff_keys(self) -> dict[str, str]:
        return {f"sqlroc_k{index}": identifier(name) for index, name in enumerate(self.cutoffs_by)}

    def _monitoring_fields(self, groups: list[str]) -> dict[str, str]:
        keys = "".join(f"{name} AS {alias}, " for alias, name in self.cutoff_keys.items())
        return {name: name if self.has_intervals else f"CAST(NULL AS DOUBLE) AS {name}" for name in INTERVALS} | {
            "period": groups[-1] if self.period else "",
            "series_key": _packed(groups[:-1]),
            "reference": literal(self.reference),
            "lower_is_positive": literal(self.lower_is_positive),
            "cutoffs_by": literal(list(self.cutoff_keys)),
            "cutoffs": self.cutoffs or "",
            "of_model": "" if self.cutoffs_model is None else f" WHERE model = {literal(self.cutoffs_model)}",
            "cutoff_columns": "*" if self.is_standalone else f"{keys}COLUMNS('(?i)^(threshold|lower_is_positive)$')",
        }

    def _options(self, function: Declaration, view: str, groups: list[str]) -> str:
        """Those of the function's optional arguments that this view has a value for."""
        own: dict[str, Any] = {"group_by": groups[: -1 if "across" in function.roles else None]}
        own |= {"cutoffs_by": list(self.cutoff_keys)}
        if view == "errors" and self.threshold is None:
            own["threshold"] = 0.5
        if view == "change":  # The estimates are the same for either kind.
            own["weight_kind"] = self.weight_kind or "sampling"
        known = vars(self) | own
        optional = [name for name in function.roles if name not in table_macro(function.name).required]
        given = {name: known[name] for name in optional if known.get(name) is not None}
        bound = function.bind(given, lambda column, reading, name: column if reading == "key" else f"sqlroc_v_{name}")
        return "".join(f", {name} := {literal(value)}" for name, value in bound.items())


def _packed(aliases: list[str]) -> str:
    """Any number of group columns as one value to join on."""
    return "{" + ", ".join(f"{alias}: {alias}" for alias in aliases) + "}" if aliases else "true"
