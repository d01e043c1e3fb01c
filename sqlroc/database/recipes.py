"""What a stored view was made from. Its comment keeps this, so that an upgrade can make the view again."""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from duckdb import DuckDBPyConnection

from sqlroc.catalog import periods
from sqlroc.catalog.macros import MARK
from sqlroc.catalog.names import listed
from sqlroc.catalog.quoting import Sql, identifier, literal
from sqlroc.catalog.view_queries import ViewSpec, reads_cutoffs
from sqlroc.data.labels import label_among

_OPENING = "Made by create_views from "
_PLAIN_TYPE = re.compile(r"BOOLEAN|VARCHAR|DATE|TIMESTAMP[\w ]*|U?(TINYINT|SMALLINT|INTEGER|BIGINT)")
_OTHER_NUMBER = re.compile(r"FLOAT|DOUBLE|DECIMAL\([\d,]+\)")


@dataclass
class Recipe:
    """Users' files hold these fields by name: keep each one, and give a new one a default."""

    view: str
    source: list[str]  # the parts of its name
    label: str
    score: str
    positive: list[str] | None = None
    negative: list[str] | None = None
    group_by: list[str] = field(default_factory=list)
    period: tuple[str, str] | None = None
    weight: str | None = None
    weight_kind: str | None = None
    lower_is_positive: bool = False
    threshold: float | None = None
    cost_fp: float | str | None = None
    cost_fn: float | str | None = None
    shown: list[str] = field(default_factory=list)  # the source's columns that the errors view shows
    reference: list[str] | str | None = None  # 0.2.0 stored its one period as text
    cutoffs: list[str] | None = None  # the parts of its name
    cutoffs_by: list[str] = field(default_factory=list)
    cutoffs_model: str | None = None
    time_zone: str = periods.UTC

    @classmethod
    def from_comment(cls, comment: str) -> "Recipe | None":
        if not comment.startswith(_OPENING):
            return None
        return cls(**json.loads(comment.removeprefix(_OPENING).removesuffix(MARK)))

    @property
    def tables(self) -> str:
        """The names of what the view reads."""
        return ", ".join(identifier(*parts) for parts in (self.source, self.cutoffs) if parts)

    def of_view(self, view: str) -> "Recipe":
        """Each view records only what it uses of what not all views use."""
        unused: dict[str, Any] = {} if view == "errors" else {"shown": []}
        if not reads_cutoffs(view, self.threshold):
            unused |= {"cutoffs": None, "cutoffs_by": [], "cutoffs_model": None}
        return replace(self, view=view, **unused)

    def comment(self) -> str:
        fields = asdict(self) | {"lower_is_positive": bool(self.lower_is_positive)}
        return f"{_OPENING}{json.dumps(fields, ensure_ascii=False, default=float)} {MARK}"

    def spec(self, con: DuckDBPyConnection) -> ViewSpec:
        """Looks up the types of the shown columns, and reads no row."""
        label, weight = identifier(self.label), column_or_number(self.weight)
        return ViewSpec(
            source=identifier(*self.source),
            label=label if self.positive is None else label_among(label, weight, self.positive, self.negative or []),
            score=identifier(self.score),
            group_by=self.group_by,
            period=self.period,
            time_zone=self.time_zone,
            clock=periods.IN_UTC if self.time_zone == periods.UTC else periods.IN_ZONE,
            weight=weight,
            weight_kind=self.weight_kind,
            lower_is_positive=self.lower_is_positive,
            threshold=self.threshold,
            cost_fp=column_or_number(self.cost_fp),
            cost_fn=column_or_number(self.cost_fn),
            row_columns=self._plain_columns(con) if self.shown else {},
            reference=listed(self.reference),
            cutoffs=identifier(*self.cutoffs) if self.cutoffs else None,
            cutoffs_by=self.cutoffs_by,
            cutoffs_model=self.cutoffs_model,
        )

    def _plain_columns(self, con: DuckDBPyConnection) -> dict[str, Sql]:
        added = ["error_type", "margin", "threshold_used", *(["period"] if self.period else [])]
        rows = f"SELECT {', '.join(map(identifier, self.shown))} FROM {identifier(*self.source)}"
        columns = {}
        for name, kind, *_ in con.execute(f"DESCRIBE {rows}").fetchall():
            value: str = identifier(name)
            if _OTHER_NUMBER.fullmatch(kind):
                value = f"CASE WHEN isfinite(CAST({value} AS DOUBLE)) THEN CAST({value} AS DOUBLE) END"
            elif not _PLAIN_TYPE.fullmatch(kind):
                value = f"CAST({value} AS VARCHAR)"
            columns[f"{name}_1" if name.lower() in added else name] = Sql(value)
        return columns


def column_or_number(given: float | str | None) -> Sql | None:
    return None if given is None else identifier(given) if isinstance(given, str) else literal(given)
