"""The gates of `sqlroc evaluate --require`."""

import math
import operator
import re
from collections.abc import Iterator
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
NEVER_ESTIMATED = ["psi", "n", "n_missing"]  # Missing labels do not bias these.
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
    return [
        f"{each} fails for {presentation.curve_name(evaluation, row)}: {each.figure} {fault}."
        for each in requirements
        for row, fault in _faults(each, evaluation)
    ]


def _faults(requirement: Requirement, evaluation: Evaluation) -> Iterator[tuple[dict[str, Any], str]]:
    figure, estimated = requirement.figure, _estimated_curves(evaluation)
    for row in evaluation.results["score_stability" if figure == "psi" else "model_summary"].to_dicts():
        estimates = estimated.get(_curve(evaluation, row))
        if estimates is None or figure in NEVER_ESTIMATED:
            if not requirement.is_met(row[figure]):
                yield row, f"is {_shown(row[figure], requirement)}"
        elif figure not in estimates:
            yield row, "cannot be judged, because the labels depend on the score and they give no estimate of it"
        elif not requirement.is_met(estimates[figure]):
            yield row, f"is an estimated {_shown(estimates[figure], requirement)} over all scored rows"


def _estimated_curves(evaluation: Evaluation) -> dict[str, dict[str, float]]:
    """The estimates of each curve whose labelled rows would mislead. Those on a reference cannot see decay."""
    found: dict[str, dict[str, float]] = {}
    if evaluation.labels_depend_on_score:
        for row in evaluation.results["estimate_performance"].filter(pl.col("labelled_share") < 1).to_dicts():
            estimates = found.setdefault(_curve(evaluation, row), {})
            if row["basis"] == "labels":
                estimates[row["metric"]] = row["estimate"]
    return found


def _curve(evaluation: Evaluation, row: dict[str, Any]) -> str:
    """As text, since a group may be a list or NaN."""
    return repr([row[key] for key in evaluation.request.keys])


def _shown(value: float | None, requirement: Requirement) -> str:
    if value is None:
        return "undefined"
    if requirement.figure.partition("_")[0] == "n":
        return presentation.amount(value)
    return presentation.distinct_rates(value, requirement.limit)[0]
