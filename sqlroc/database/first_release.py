"""The views that sqlroc 0.1.0 stored. They have no recipe, and call internal macros."""

import re
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from sqlroc.database.recipes import Recipe

_VIEW_OF_MACRO = {
    "model_summary": "summary", "roc_points": "roc", "pr_points": "pr", "threshold_sweep": "sweep",
    "best_cutoff": "cutoffs", "cost_curve": "costs", "gains_table": "gains", "calibration_table": "calibration",
    "misclassified": "errors",
}  # fmt: skip

# The patterns below are for SQL in which each quoted text is replaced by its number, as '0' or "1".
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*["]""")
_NAME = r"""(?:"\d+"|[^\s'"(),.]+)"""
_CONSTANT = r"CAST\('\d+' AS \w+\)|[^\s(),]+"
_COLUMN = re.compile(rf"(?:sqlroc_label_among\(|CASE +WHEN \(+(?:isfinite|sqlroc_double)\(|CAST\()*({_NAME})")


def recover(con: DuckDBPyConnection, queries: dict[str, str]) -> dict[str, Recipe]:
    """The recipes of one schema's views, from their queries as DuckDB prints them. Both are by the view's name."""
    recipes = {name: _Query(con, query).recipe() for name, query in queries.items()}
    for name, recipe in recipes.items():
        # Only the summary's SQL has all of the options.
        summary = recipes.get(name.removesuffix(recipe.view) + "summary", recipe)
        options: dict[str, Any] = {"threshold": summary.threshold, "weight_kind": summary.weight_kind}
        completed = replace(recipe, **{key: value for key, value in options.items() if getattr(recipe, key) is None})
        if replace(completed, view=summary.view, shown=[]) == summary:
            recipes[name] = completed
    return recipes


class _Query:
    def __init__(self, con: DuckDBPyConnection, query: str) -> None:
        self.con = con
        self.quoted: list[str] = _QUOTED.findall(query)
        numbers = iter(range(len(self.quoted)))
        masked = _QUOTED.sub(lambda found: f"{found[0][0]}{next(numbers)}{found[0][0]}", query)
        parts = re.findall(rf"\(SELECT (.+? AS sqlroc_\w+) FROM ((?:{_NAME}\.)*{_NAME})\)(.*)", masked)
        ((self.selection, self.source, self.body),) = parts

    def recipe(self) -> Recipe:
        values = {alias: value for value, alias in re.findall(r"(.+?) AS sqlroc_(\w+)(?:, |$)", self.selection)}
        recipe = Recipe(
            view=next(view for macro, view in _VIEW_OF_MACRO.items() if f"FROM {macro}(" in self.body),
            source=[self.unquoted(part) for part in self.source.split(".")],
            label=self.column(values["v_label"].rpartition(" THEN (")[2]),
            score=self.column(values["v_score"]),
            weight=self.column_or_number(values.get("v_weight")),
            weight_kind=self.option("weight_kind"),
            lower_is_positive=self.option("lower_is_positive"),
            threshold=self.option("threshold"),
            cost_fp=self.column_or_number(values.get("v_cost_fp")),
            cost_fn=self.column_or_number(values.get("v_cost_fn")),
        )
        if values["v_label"].startswith("sqlroc_label_among("):
            recipe.positive, recipe.negative = map(self.texts, values["v_label"].split(", CAST("))
        for alias, value in values.items():
            if period := re.match(rf"CAST\(date_trunc\(('\d+'), ({_NAME})\)", value):
                recipe.period = self.unquoted(period[2]), self.unquoted(period[1])
            elif not alias.startswith("v_"):
                (recipe.group_by if alias.startswith("g") else recipe.shown).append(self.column(value))
        # The errors view says 0.5 even where no threshold was given.
        has_threshold = re.search(rf"sqlroc_counted WHERE \(\(NOT ({_CONSTANT})", self.body)
        if has_threshold and not self.constant(has_threshold[1]):
            recipe.threshold = None
        return recipe

    def unquoted(self, word: str) -> str:
        mark = word[0]
        return self.quoted[int(word[1:-1])][1:-1].replace(mark * 2, mark) if mark in "'\"" else word

    def texts(self, sql: str) -> list[str]:
        return [self.unquoted(word) for word in re.findall(r"'\d+'", sql)]

    def column(self, sql: str) -> str:
        return self.unquoted(_COLUMN.findall(sql)[0])

    def constant(self, sql: str) -> Any:
        unmasked = re.sub(r"'(\d+)'", lambda found: self.quoted[int(found[1])], sql)
        return self.con.execute(f"SELECT {unmasked}").fetchall()[0][0]

    def column_or_number(self, sql: str | None) -> Any:
        return sql and (self.constant(sql) if re.match(r"CAST\(|-?\d", sql) else self.column(sql))

    def option(self, name: str) -> Any:
        given = re.search(rf"\b{name} := ({_CONSTANT})", self.body)
        return given and self.constant(given[1])
