"""What `sqlroc evaluate` is asked."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from sqlroc.catalog import periods
from sqlroc.catalog.names import find, listing, refuse_clashes
from sqlroc.data.files import decoding
from sqlroc.errors import SqlrocError

# The table that holds the file's rows, and the columns that it adds to those that the request names.
TABLE = "sqlroc_evaluated"
LABEL = "sqlroc_outcome"
SQUARED_WEIGHT = "sqlroc_squared_weight"
ONE_ROW = "sqlroc_one_row"  # a weight that counts the rows seen
PERIOD = "period"
CLUSTER = "sqlroc_cluster"


@dataclass
class Request:
    file: Path
    label: str
    scores: list[str]
    table: str | None = None
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    group_by: list[str] = field(default_factory=list)
    weight: str | None = None
    weight_kind: str | None = None
    lower_is_positive: list[str] = field(default_factory=list)
    threshold: float | None = None
    cost_fp: float | str | None = None
    cost_fn: float | str | None = None
    slice_by: list[str] = field(default_factory=list)
    period: tuple[str, str] | None = None  # It becomes the last group.
    reference: str | None = None
    encoding: str | None = None
    time_zone: str | None = None
    cluster: str | None = None
    reference_periods: list[date] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        if self.encoding is not None:
            decoding.check_name(self.encoding)
        periods.check(self.period, self.reference)
        self.time_zone = periods.zone_named(self.time_zone, self.period)
        if self.period:
            self.group_by = [*self.group_by, PERIOD]
        if self.period and self.reference is not None:
            self.reference_periods = periods.spanned(self.reference, self.period[1])
        if (self.cost_fp is None) != (self.cost_fn is None):
            raise SqlrocError("give both --cost-fp and --cost-fn, or neither.")
        if self.weight_kind and not self.weight:
            raise SqlrocError("--weight-kind needs --weight.")
        if self.cluster and not self.has_intervals:
            raise SqlrocError("--cluster is for intervals, which on weighted rows need --weight-kind.")
        refuse_clashes(self.keys)
        if len(set(self.scores)) < len(self.scores):
            raise SqlrocError(f"a score is given twice: {listing(self.scores)}.")
        self.lower_is_positive = [self.scores[find(name, self.scores, kind="score")] for name in self.lower_is_positive]

    @property
    def costs(self) -> dict[str, Any]:
        return {} if self.cost_fp is None else {"cost_fp": self.cost_fp, "cost_fn": self.cost_fn}

    @property
    def has_intervals(self) -> bool:
        return self.weight is None or self.weight_kind is not None

    @property
    def design(self) -> dict[str, Any]:
        """How the rows were drawn, as the arguments of an interval or a test."""
        return {"weight_kind": self.weight_kind} | ({"cluster": CLUSTER} if self.cluster else {})

    @property
    def recommended_rule(self) -> str:
        return "min_cost" if self.costs else "youden"

    @property
    def keys(self) -> list[str]:
        """The columns that tell one curve from another."""
        return ["model"] * (len(self.scores) > 1) + self.group_by

    @property
    def slice_columns(self) -> dict[str, str]:
        """The names to slice by, under aliases that cannot clash with a label, score or group."""
        return {f"sqlroc_slice{index}": name for index, name in enumerate(dict.fromkeys(self.slice_by))}
