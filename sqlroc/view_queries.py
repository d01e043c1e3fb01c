"""Fills the templates of sql/views."""

from dataclasses import dataclass, field

from sqlroc.errors import SqlrocError
from sqlroc.macros import read_sql
from sqlroc.names import listing
from sqlroc.quoting import Sql, identifier, literal

VIEWS = ["summary", "roc", "pr", "sweep", "cutoffs", "costs", "gains", "calibration", "errors"]
PERIODS = ["day", "week", "month", "quarter", "year"]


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
    in_utc: str = "make_timestamp(epoch_us({}))"  # so that periods do not follow the reader's time zone

    def __post_init__(self) -> None:
        if (self.cost_fp is None) != (self.cost_fn is None):
            raise SqlrocError("give both cost_fp and cost_fn, or neither.")
        if self.period is not None and (len(self.period) != 2 or self.period[1] not in PERIODS):
            raise SqlrocError(f"period is {self.period!r}, but must be a column and one of {listing(PERIODS)}.")

    @property
    def keys(self) -> dict[str, str]:
        keys: dict[str, str] = {name: identifier(name) for name in self.group_by}
        if self.period:
            column, unit = self.period
            in_utc = self.in_utc.format(identifier(column))
            keys["period"] = f"CAST(date_trunc({literal(unit)}, {in_utc}) AS DATE)"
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
        groups = {f"sqlroc_g{index}": name for index, name in enumerate(self.keys)}
        values = {
            "label": self.label,
            "score": self.score,
            "weight": self.weight,
            "cost_fp": self.cost_fp,
            "cost_fn": self.cost_fn,
        }
        columns = dict(zip(groups, self.keys.values(), strict=True))
        columns |= {f"sqlroc_v_{role}": value for role, value in values.items() if value is not None}
        shown = dict(groups)
        if view == "errors":
            for index, (name, value) in enumerate(self.row_columns.items()):
                columns[f"sqlroc_r{index}"], shown[f"sqlroc_r{index}"] = value, name

        def options(group_by: list[str]) -> str:
            weight = ", weight := sqlroc_v_weight" if self.weight else ""
            return f", group_by := {literal(group_by)}{weight}, lower_is_positive := {literal(self.lower_is_positive)}"

        fields = {role: f"sqlroc_v_{role}" if value else "1" for role, value in values.items()} | {
            "groups": "".join(f"{alias} AS {identifier(name)}, " for alias, name in groups.items()),
            "row_columns": ", ".join(f"{alias} AS {identifier(name)}" for alias, name in shown.items()),
            "group_key": f"row({', '.join(groups)})" if groups else "true",
            "threshold_or_half": literal(0.5 if self.threshold is None else self.threshold),
            "partition": f"PARTITION BY {', '.join(groups)}" if groups else "",
            "options": options(list(groups)),
            "options_with_ratio": options([*groups, "cost_ratio"]),
            "lower_is_positive": literal(self.lower_is_positive),
            "direction": "ASC" if self.lower_is_positive else "DESC",
            "any_scale": literal(view == "errors" and self.threshold is not None),
            "threshold": "" if self.threshold is None else f", threshold := {literal(self.threshold)}",
            "weight_kind": f", weight_kind := {literal(self.weight_kind)}",
            "finite_threshold": "NULLIF(threshold, CAST('{}Infinity' AS DOUBLE)) AS threshold".format(
                "-" * self.lower_is_positive
            ),
        }
        selection = ", ".join(f"{value} AS {alias}" for alias, value in columns.items())
        body = "UNION ALL\n".join(read_sql("views", f"{name}.sql").format(**fields) for name in self._templates(view))
        if view in ("calibration", "errors"):
            body = read_sql("views", "on_probabilities.sql").format(**fields) + body
        # Each branch of a union reads the source itself, so that a filter on a group reaches every scan.
        return f"WITH sqlroc_predictions AS NOT MATERIALIZED (SELECT {selection} FROM {self.source})\n{body}"

    def _templates(self, view: str) -> list[str]:
        if view == "cutoffs" and self.cost_fp:
            return ["cutoffs", "cutoffs_cheapest"]
        return ["costs_by_ratio" if view == "costs" and not self.cost_fp else view]
