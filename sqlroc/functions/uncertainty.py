"""Intervals, tests, and whether a cutoff holds on new rows."""

from typing import Literal

import polars as pl

from sqlroc.functions.arguments import (
    DEFAULT_THRESHOLD,
    Connection,
    Cost,
    Data,
    Direction,
    Key,
    Keys,
    Labels,
    Number,
    Outcome,
    Rule,
    Scores,
    WeightKind,
    declared,
)


@declared(standalone=True)
def auc_ci(
    data: Data,
    label: Outcome,
    score: Scores,
    level: float = 0.95,
    cluster: Key | None = None,
    weight_kind: WeightKind | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The AUC with its DeLong interval. Give `cluster` where several rows come from one patient or customer."""


@declared()
def compare_auc(
    data: Data,
    label: Outcome,
    score_a: Number,
    score_b: Number,
    level: float = 0.95,
    cluster: Key | None = None,
    weight_kind: WeightKind | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive_a: bool = False,
    lower_is_positive_b: bool = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """DeLong's paired test of `auc_a - auc_b`, on the rows that have both scores."""


@declared()
def confusion_ci(
    data: Data,
    label: Outcome,
    score: Scores,
    threshold: float = DEFAULT_THRESHOLD,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Accuracy, precision, recall, specificity and npv at one threshold, with Wilson intervals."""


@declared()
def swap_set(
    data: Data,
    label: Outcome,
    score_a: Number,
    score_b: Number,
    threshold_a: float = DEFAULT_THRESHOLD,
    threshold_b: float = DEFAULT_THRESHOLD,
    weight_kind: WeightKind | None = None,
    *,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive_a: bool = False,
    lower_is_positive_b: bool = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """What changes if model b replaces model a, with McNemar's test."""


@declared()
def validate_cutoff(
    data: Data,
    label: Outcome,
    score: Scores,
    fold: Key,
    rule: Rule = "youden",
    scheme: Literal["others", "earlier"] = "others",
    *,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    maximize: str = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """For each fold: the threshold that the rule chooses on the other or earlier folds, and how it does on this one."""


@declared()
def bootstrap_cutoff(
    data: Data,
    label: Outcome,
    score: Scores,
    rule: Rule = "youden",
    replicates: int = 200,
    seed: int = 0,
    level: float = 0.95,
    weight_kind: WeightKind | None = None,
    *,
    cost_fp: Cost | None = None,
    cost_fn: Cost | None = None,
    cost_tp: Cost = 0,
    cost_tn: Cost = 0,
    maximize: str = "f1",
    min_recall: float = 0,
    min_specificity: float = 0,
    min_precision: float = 0,
    max_flagged: float | None = None,
    max_flag_rate: float = 1,
    positive: Labels | None = None,
    negative: Labels | None = None,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """A rule's threshold with a bootstrap interval, and its apparent and out-of-bag value."""
