"""The gates of `sqlroc evaluate --require`."""

import math
import operator
import re
from dataclasses import dataclass
from typing import Any

import polars as pl

import sqlroc
from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.request import Request
from sqlroc.errors import SqlrocError

UNMET = 3  # the exit status
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
HEADINGS = {"avg precision": "average_precision", "baseline": "baseline_accuracy", "rows": "n", "positives": "n_pos"}


@dataclass
class Requirement:
    figure: str
    comparison: str
    limit: float

    def __str__(self) -> str:
        return f"{self.figure}{self.comparison}{self.limit:.15g}"

    def is_met(self, value: float | None) -> bool:
        """Rounding noise must not fail a figure that is exactly at its limit."""
        if value is None:
            return False
        at_limit = math.isclose(value, self.limit, rel_tol=1e-12)
        return bool(COMPARISONS[self.comparison](self.limit if at_limit else value, self.limit))


def parse(text: str, request: Request) -> Requirement:
    found = re.fullmatch(r"([\w ]+?) *([<>]=?) *([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)", text.strip().lower())
    if found is None:
        raise SqlrocError(
            f"--require is {text!r}, but must be a figure, one of {' '.join(COMPARISONS)} and a number. "
            "Put it in quotes, as in 'auc>=0.8', so that the shell leaves it whole."
        )
    figure = HEADINGS.get(found[1], found[1])
    known = sqlroc.model_summary(pl.DataFrame({"y": [1], "s": [1]}), "y", "s").columns
    if figure not in known + ["psi"] * bool(request.reference):
        raise SqlrocError(
            f"--require names {figure!r}, but the figures are {', '.join(known)} and, with --reference, psi."
        )
    return Requirement(figure, found[2], float(found[3]))


def unmet(requirements: list[Requirement], evaluation: Evaluation) -> list[str]:
    """A sentence for each requirement that a model fails in a group."""

    def sentence(requirement: Requirement, row: dict[str, Any]) -> str:
        value = row[requirement.figure]
        if value is None:
            outcome = "is undefined"
        elif requirement.figure.partition("_")[0] == "n":
            outcome = f"is {presentation.amount(value)}"
        else:
            outcome = f"is {presentation.distinct_rates(value, requirement.limit)[0]}"
        return f"{requirement} fails for {presentation.curve_name(evaluation, row)}: {requirement.figure} {outcome}."

    return [
        sentence(each, row)
        for each in requirements
        for row in evaluation.results["score_stability" if each.figure == "psi" else "model_summary"].to_dicts()
        if not each.is_met(row[each.figure])
    ]
