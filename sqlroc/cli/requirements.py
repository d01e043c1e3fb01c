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
from sqlroc.cli.request import PERIOD, Request
from sqlroc.errors import SqlrocError

UNMET = 3  # the exit status
NO_ALARM = "no-alarm"
CHANCE = 0.05  # that a steady model fails a limit on the PSI anywhere in the file
FEWEST_IN_REFERENCE = 10  # scored rows: one for each bin of the PSI
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
NEVER_ESTIMATED = ["n", "n_missing"]  # Missing labels do not bias these.
HEADINGS = {"avg precision": "average_precision", "baseline": "baseline_accuracy", "rows": "n", "positives": "n_pos"}

Faults = Iterator[tuple[dict[str, Any], str]]  # each a row that names a curve, and what is wrong with it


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


class NoAlarm:
    def __str__(self) -> str:
        return NO_ALARM


def parse(text: str, request: Request) -> Requirement | NoAlarm:
    if text.strip().lower() == NO_ALARM:
        if not request.reference:
            raise SqlrocError(f"--require {NO_ALARM} needs --period and --reference.")
        if not request.has_intervals:
            raise SqlrocError(f"--require {NO_ALARM} on weighted rows needs --weight-kind.")
        if request.cluster:
            raise SqlrocError(
                f"--require {NO_ALARM} takes rows as independent, and so cannot allow for --cluster. "
                "Run it on a file that has one row of each cluster in each period."
            )
        return NoAlarm()
    found = re.fullmatch(r"([\w ]+?) *([<>]=?) *([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)", text.strip().lower())
    if found is None:
        raise SqlrocError(
            f"--require is {text!r}, but must be {NO_ALARM}, or a figure, one of {' '.join(COMPARISONS)} and a number. "
            "Put it in quotes, as in 'auc>=0.8', so that the shell leaves it whole."
        )
    figure = HEADINGS.get(found[1], found[1])
    known = sqlroc.model_summary(pl.DataFrame({"y": [1], "s": [1]}), "y", "s").columns
    if figure not in known + ["psi"] * bool(request.reference):
        raise SqlrocError(
            f"--require names {figure!r}, but the figures are {', '.join(known)} and, with --reference, psi."
        )
    return Requirement(figure, found[2], float(found[3]))


def unmet(requirements: list[Requirement | NoAlarm], evaluation: Evaluation) -> list[str]:
    """A sentence for each requirement that a model fails in a group."""
    return [
        f"{each} fails for {presentation.curve_name(evaluation, row)}: {fault}."
        for each in requirements
        for row, fault in _faults(each, evaluation)
    ]


def _faults(requirement: Requirement | NoAlarm, evaluation: Evaluation) -> Faults:
    if isinstance(requirement, NoAlarm):
        return _alarms(evaluation)
    return (_shifts if requirement.figure == "psi" else _shortfalls)(requirement, evaluation)


def _alarms(evaluation: Evaluation) -> Faults:
    """Labels may be late, so one alarm is enough to judge by. A gate that can see nothing must not pass."""
    alarms = evaluation.results["model_alarms"]
    if alarms.is_empty():
        yield from (({"model": each}, "no period comes after the reference") for each in evaluation.request.scores)
    for row in alarms.to_dicts():
        yield from ((row, f"{change} ({column})") for column, change in presentation.ALARMS.items() if row[column])
        if all(row[column] is None for column in presentation.ALARMS):
            yield row, "neither alarm can be judged, because the reference or the period has no rows to compare"
        elif row["auc"] is not None and row["reference_auc"] is None:
            yield row, "the AUC cannot be judged, because the reference has no labels that give one"
    for row in evaluation.results["score_stability"].filter(pl.col(PERIOD).is_null()).to_dicts():
        yield row, "its rows have no time, so no alarm can judge them"


def _shifts(requirement: Requirement, evaluation: Evaluation) -> Faults:
    """A PSI over its limit passes if chance explains it. Where no test can tell, the limit alone decides."""
    request, stability = evaluation.request, evaluation.results["score_stability"]
    is_reference = pl.col(PERIOD).is_in(request.reference_periods)
    in_reference = pl.col("n").filter(is_reference).sum().over(evaluation.key_columns()[:-1] or pl.lit(0))
    compared = stability.with_columns(sqlroc_in_reference=in_reference).filter(~is_reference)
    n_tests = compared["p_value"].count()
    for row in compared.to_dicts():
        if requirement.is_met(row["psi"]):
            continue
        fault = f"psi is {_shown(row['psi'], requirement)}"
        if row["psi"] is None or ">" in requirement.comparison:
            yield row, fault
        elif row["p_value"] is None:
            yield row, fault + ", and allowing for chance needs --weight-kind" * (not request.has_intervals)
        elif row["p_value"] * n_tests < CHANCE:
            yield row, f"{fault}, where chance gives about {presentation.rate(row['psi_noise'])}"
        elif row["sqlroc_in_reference"] < FEWEST_IN_REFERENCE:
            yield row, f"{fault}, and allowing for chance needs {FEWEST_IN_REFERENCE} scored rows in the reference"


def _shortfalls(requirement: Requirement, evaluation: Evaluation) -> Faults:
    figure, estimated = requirement.figure, _estimated_curves(evaluation)
    for row in evaluation.results["model_summary"].to_dicts():
        estimates = estimated.get(_curve(evaluation, row))
        if estimates is None or figure in NEVER_ESTIMATED:
            if not requirement.is_met(row[figure]):
                yield row, f"{figure} is {_shown(row[figure], requirement)}"
        elif figure not in estimates:
            yield row, f"{figure} cannot be judged, because the labels depend on the score and give no estimate of it"
        elif not requirement.is_met(estimates[figure]):
            yield row, f"{figure} is an estimated {_shown(estimates[figure], requirement)} over all scored rows"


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
