"""Everything that `sqlroc evaluate` works out about one file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import comb
from typing import Any

import polars as pl

import sqlroc
from sqlroc.catalog import periods
from sqlroc.catalog.declarations import DECLARED, DEFAULT_THRESHOLD, Role
from sqlroc.catalog.names import listed, listing
from sqlroc.catalog.quoting import Sql, identifier, literal
from sqlroc.cli import intervals
from sqlroc.cli.intervals import INTERVALS, RATES
from sqlroc.cli.request import CLUSTER, LABEL, ONE_ROW, PERIOD, SQUARED_WEIGHT, TABLE, Request
from sqlroc.connections.sessions import Connection
from sqlroc.data.labels import label_expression, unless_weightless
from sqlroc.data.sources import Needs, meet_half_floats, open_source
from sqlroc.errors import SqlrocError, translated_errors
from sqlroc.functions.arguments import (
    Cost,
    Cutoffs,
    Data,
    Direction,
    Keys,
    Number,
    Outcome,
    Scores,
    WeightKind,
    declared,
)

SHARED_ROWS = "sqlroc_scored_by_all"
PROBABILITIES = (0.0, 1.0)
IS_UNLABELLED = "sqlroc_unlabelled"
IS_IN_UTC = "sqlroc_in_utc"
AUC_INTERVAL = ["se", "ci_low", "ci_high"]
WITHOUT_THRESHOLD = ["n_pos", "auc"]  # the estimates that need none
MOST_IN_MEMORY = 30_000_000  # rows; more stay in a table, which can spill to disk

# For each function: its rule in compare_cutoffs, its name for readers, and its own columns.
RULES: dict[str, tuple[str, str, list[pl.Expr]]] = {
    "youden_cutoff": ("youden", "Youden", [pl.col("value").alias("youden_j")]),
    "corner_cutoff": ("corner", "corner", [pl.col("value").alias("distance")]),
    "best_cutoff": ("best_f1", "best F1", [pl.col("value"), pl.col("threshold").is_not_null().alias("feasible")]),
    "min_cost_cutoff": ("min_cost", "cheapest", [pl.col("total_cost"), pl.col("mean_cost")]),
}


@dataclass
class Evaluation:
    request: Request
    con: Connection
    on_step: Callable[[str], None]
    frame: pl.DataFrame | None
    chosen: pl.DataFrame = field(default_factory=pl.DataFrame)  # the result of compare_cutoffs
    labelling: pl.DataFrame | None = None  # of sqlroc_label_dependence, if a scored row has no label
    results: dict[str, pl.DataFrame] = field(default_factory=dict)
    given_thresholds: dict[str, float] = field(default_factory=dict)  # of the scores that --threshold applies to

    def run(
        self, function: Callable[..., pl.DataFrame], *, scores: list[str] | None = None, table: str = TABLE, **own: Any
    ) -> pl.DataFrame:
        """A function's result for each score, or for the given ones."""
        self.on_step(function.__name__.removeprefix("sqlroc_"))
        scores = scores or self.request.scores
        directions = [score in self.request.lower_is_positive for score in scores]
        score = scores if len(self.request.scores) > 1 else scores[0]
        data, con = (self.frame, None) if self.frame is not None and table == TABLE else (table, self.con)
        label = [LABEL] * ("label" in DECLARED[function.__name__].roles)
        return function(data, *label, score, lower_is_positive=directions, **self._shared() | {"con": con} | own)

    def _shared(self) -> dict[str, Any]:
        return {"group_by": self.request.group_by, "weight": self.request.weight, "con": self.con}

    def compute(self) -> None:
        request, results = self.request, self.results
        self.given_thresholds = self._given_thresholds()
        summary = self._at_thresholds(sqlroc.model_summary, DEFAULT_THRESHOLD, weight_kind=request.weight_kind)
        if not summary["n"].sum():
            raise SqlrocError(f"{request.file} has no row with both a label and a score.")
        if request.cluster:
            areas = self.run(sqlroc.auc_ci, **request.design)
            clustered = areas.select(*self.key_columns(), **{f"auc_{each}": each for each in AUC_INTERVAL})
            summary = self.beside(summary.drop(f"auc_{each}" for each in AUC_INTERVAL), clustered)
        results["model_summary"] = summary
        if summary["n_missing"].sum():
            self._look_at_missing_labels()
        results["auc"] = summary.select(*self.key_columns(), "auc", "gini", "n_pos", "n_neg", "n_missing")
        if len(request.scores) > 1:
            results["ranking"] = self._auc_on_shared_rows()
        if request.has_intervals:
            interval = {each: f"auc_{each}" for each in AUC_INTERVAL}
            results["auc_ci"] = summary.select(
                *self.key_columns(), "auc", **interval, n_pos="n_pos", n_neg="n_neg", n_missing="n_missing"
            )
            if len(request.scores) > 1 and not self.best_curves().is_empty():
                results["compare_auc"] = self._differences_from_best()
        # The summary has an accuracy exactly where a threshold was given or 0.5 applies.
        with_threshold = summary.filter(pl.col("accuracy").is_not_null())
        if not with_threshold.is_empty():
            at_threshold = self._at_thresholds(sqlroc.confusion_at, float(DEFAULT_THRESHOLD))
            results["confusion_at"] = intervals.with_intervals(self, self.matching(at_threshold, with_threshold))
        self.chosen = self.run(sqlroc.compare_cutoffs, **request.costs)
        if request.has_intervals and self.labels_depend_on_score:
            self.chosen = self.chosen.with_columns(pl.lit(None, pl.Float64).alias(end) for end in INTERVALS)
        elif request.has_intervals:
            self._look_ahead()
        for function, (rule, _, measures) in RULES.items():
            if rule != "min_cost" or request.costs:
                rows = self.chosen.filter(rule=rule).drop("rule")
                figures = rows.columns[rows.columns.index("tp") :]
                results[function] = rows.select(*self.key_columns(), "threshold", *measures, *figures)
        if request.reference:
            self._compare_periods()
        if request.period and self.con.execute(f"SELECT 1 FROM {TABLE} WHERE {IS_IN_UTC} LIMIT 1").fetchall():
            results["periods"] = pl.DataFrame({"period_time_zone": [request.time_zone]})

    def _look_ahead(self) -> None:
        """What to expect of the recommended cutoff. Each rule would take a sort, so the others get no intervals."""
        request, rule = self.request, self.request.recommended_rule
        expected = self.run(sqlroc.validate_cutoff, rule=rule, weight_kind=request.weight_kind, **request.costs)
        if request.cluster:
            expected = intervals.widened_for_clusters(self, expected, self.chosen.filter(rule=rule))
        self.results["validate_cutoff"] = expected
        with_ends = self.beside(self.chosen, expected.select(*self.key_columns(), *INTERVALS))
        self.chosen = with_ends.with_columns(pl.when(rule=rule).then(pl.col(INTERVALS)).name.keep())

    def overall(self) -> "Evaluation":
        """The same on all rows together."""
        if not self.request.group_by:
            return self
        request = replace(self.request, group_by=[], period=None, reference=None, time_zone=None)
        pooled = Evaluation(request, self.con, self.on_step, self.frame)
        pooled.compute()
        return pooled

    @property
    def labels_depend_on_score(self) -> bool:
        """In any curve. The others were most likely labelled in the same way, even if too few rows show it."""
        return "label_dependence" in self.results

    def _look_at_missing_labels(self) -> None:
        labelling = self.run(sqlroc_label_dependence, weight_kind=self.request.weight_kind)
        if (labelling["labelled_share"] < 1).any():
            self.labelling = labelling
        if not (gaps := labelling.drop_nulls("threshold")).is_empty():
            self.results["label_dependence"] = gaps
            self.results["estimate_performance"] = pl.concat(map(self._estimates, self.request.scores))

    def _estimates(self, score: str) -> pl.DataFrame:
        request = self.request
        own = request.costs | (self._against_reference() if request.reference else {})
        own["threshold"] = self.given_thresholds.get(score, float(DEFAULT_THRESHOLD))
        found = self.run(sqlroc.estimate_performance, scores=[score], weight_kind=request.weight_kind, **own)
        if score in self.given_thresholds or self.has_probabilities(score):
            return found
        return found.filter(pl.col("metric").is_in(WITHOUT_THRESHOLD))

    def _against_reference(self) -> dict[str, Any]:
        reference = list(map(str, self.request.reference_periods))
        return {"across": PERIOD, "reference": reference, "group_by": self.request.group_by[:-1]}

    def _compare_periods(self) -> None:
        against: dict[str, Any] = self._against_reference() | {"weight_kind": self.request.weight_kind}
        self.results["score_stability"] = self.run(sqlroc.score_stability, **against)
        if self.request.has_intervals:
            self.results["model_alarms"] = self.run(sqlroc.model_alarms, **against)
            against |= self.request.design
            self.results["compare_groups"] = self._at_thresholds(sqlroc.compare_groups, DEFAULT_THRESHOLD, **against)

    def _given_thresholds(self) -> dict[str, float]:
        """Scores may have different scales, and a threshold is meant for those on whose scale it lies."""
        scores, threshold = self.request.scores, self.request.threshold
        if threshold is None:
            return {}
        if len(scores) == 1:
            return {scores[0]: threshold}
        scales = {score: self._scale(score) for score in scores}
        fitting = [score for score, (low, high) in scales.items() if low <= threshold <= high]
        return dict.fromkeys(fitting or [score for score in scores if scales[score] != PROBABILITIES], threshold)

    def _scale(self, score: str) -> tuple[float, float]:
        """From the lowest score that is judged to the highest, or from 0 to 1 for probabilities."""
        request = self.request
        label = unless_weightless(identifier(LABEL), identifier(request.weight) if request.weight else None)
        ((low, high, are_probabilities),) = self.con.execute(f"""
            SELECT min(score), max(score), bool_and(sqlroc_is_probability(score, false))
            FROM (SELECT sqlroc_score({identifier(score)}) AS score FROM {TABLE} WHERE {label} IS NOT NULL)
        """).fetchall()
        return PROBABILITIES if are_probabilities or low is None else (low, high)

    def _at_thresholds(self, function: Callable[..., pl.DataFrame], default: float, **own: Any) -> pl.DataFrame:
        """A function's result for each score, at the given threshold where that applies."""
        return pl.concat(
            self.run(function, scores=list(scores), threshold=default if given is None else given, **own)
            for given, scores in groupby(self.request.scores, self.given_thresholds.get)
        )

    def _auc_on_shared_rows(self) -> pl.DataFrame:
        areas = self.results["auc"]
        if areas["n_missing"].sum():
            scores = [identifier(score) for score in self.request.scores]
            all_scored = " AND ".join(f"{score} IS NOT NULL" for score in scores)
            # The other rows stay, without scores, so that every group and label still occurs.
            blanked = ", ".join(f"CASE WHEN {all_scored} THEN {score} END AS {score}" for score in scores)
            self.con.execute(f"CREATE OR REPLACE TEMP VIEW {SHARED_ROWS} AS SELECT * REPLACE ({blanked}) FROM {TABLE}")
            areas = self.run(sqlroc.auc, table=SHARED_ROWS)
        return areas.select(
            *self.key_columns(), "auc", pl.sum_horizontal("n_pos", "n_neg").alias("n"), "n_pos", "n_neg"
        )

    @property
    def ranking(self) -> pl.DataFrame:
        """Each curve's `auc` and `n` on the rows that all models scored."""
        return self.results.get("ranking", self.results["model_summary"])

    def has_probabilities(self, score: str) -> bool:
        """In every group."""
        summary = self.results["model_summary"].filter(pl.col("n") > 0)
        return not self.of_score(summary, score)["brier"].has_nulls()

    def best_curves(self) -> pl.DataFrame:
        """The ranking's best row in each group that has one, from the highest AUC down."""
        ranked = self.ranking.drop_nulls("auc").sort("auc", descending=True, maintain_order=True)
        groups = [pl.selectors.by_name(key) for key in self.request.group_by]
        return ranked.filter(pl.struct(groups).is_first_distinct()) if groups else ranked.head(1)

    def key_columns(self) -> list[pl.selectors.Selector]:
        return [pl.selectors.by_name(key) for key in self.request.keys]

    def of_score(self, rows: pl.DataFrame, score: str) -> pl.DataFrame:
        """Results have a column `model` of ours only where there are several scores."""
        return rows.filter(model=score) if len(self.request.scores) > 1 else rows

    def matching(self, rows: pl.DataFrame, curves: pl.DataFrame) -> pl.DataFrame:
        """The rows that belong to one of the curves."""
        keys = self.request.keys
        return rows.join(curves, on=keys, how="semi", nulls_equal=True, maintain_order="left") if keys else rows

    def beside(self, rows: pl.DataFrame, figures: pl.DataFrame) -> pl.DataFrame:
        """The rows, each with the figures of its curve."""
        if keys := self.request.keys:
            return rows.join(figures, keys, "left", nulls_equal=True, maintain_order="left")
        return rows.join(figures, how="cross", maintain_order="left")

    def _differences_from_best(self) -> pl.DataFrame:
        """These rows picked the best, so any pair might have been the one tested. Bonferroni's rule allows for all."""
        request, n_pairs = self.request, comb(len(self.request.scores), 2)
        best = pl.col("model").sort_by("auc", descending=True, maintain_order=True).first()
        pairs = (
            self.ranking.drop_nulls("auc")
            .select(*self.key_columns(), best=best.over(request.group_by or pl.lit(0)))
            .filter(pl.col("model") != pl.col("best"))
        )
        tests = []
        for model, best_model in pairs.select("model", "best").unique(maintain_order=True).rows():
            self.on_step("compare_auc")
            test = sqlroc.compare_auc(
                TABLE,
                LABEL,
                model,
                best_model,
                level=1 - 0.05 / n_pairs,
                lower_is_positive_a=model in request.lower_is_positive,
                lower_is_positive_b=best_model in request.lower_is_positive,
                **self._shared() | request.design,
            )
            p_value = (pl.col("p_value") * n_pairs).clip(upper_bound=1)
            tests.append(test.with_columns(p_value, model=pl.lit(model), best=pl.lit(best_model)))
        return pairs.join(pl.concat(tests), on=pairs.columns, nulls_equal=True, maintain_order="left")

    def cutoffs(self) -> pl.DataFrame:
        """Each curve's rules side by side, with what each would cost where costs are given."""
        request = self.request
        figures = ["threshold", "tp", "fp", "fn", "tn", "recall", "specificity", "precision", "flag_rate", "total_cost"]
        figures += INTERVALS * request.has_intervals
        names = {rule: name for rule, name, _ in RULES.values()}
        rows = self.chosen.with_columns(sqlroc_rule=pl.col("rule").replace_strict(names))
        if (at_threshold := self.results.get("confusion_at")) is not None:
            score = pl.col("model") if len(request.scores) > 1 else pl.lit(request.scores[0])
            rule = pl.when(score.is_in(list(self.given_thresholds))).then(pl.lit("given")).otherwise(pl.lit("default"))
            at_threshold = (
                intervals.with_intervals(self, self.confusion_at_cutoffs(at_threshold))
                if request.costs
                else at_threshold
            )
            rows = pl.concat([at_threshold.with_columns(sqlroc_rule=rule), rows], how="diagonal")
        rows = rows.select(*self.key_columns(), "sqlroc_rule", *figures)
        if (expected := self.results.get("validate_cutoff")) is not None:
            ahead = pl.col(*RATES, "total_cost").name.prefix("sqlroc_expected_")
            rows = self.beside(rows, expected.select(*self.key_columns(), ahead))
            is_recommended = pl.col("sqlroc_rule") == names[request.recommended_rule]
            rows = rows.with_columns(pl.when(is_recommended).then(pl.col("^sqlroc_expected_.*$")).name.keep())
        if request.costs and self.labelling is not None:
            rows = self._with_estimated_cost(rows, self.labelling)
        curves = self.results["auc"].select(self.key_columns())
        return (
            curves.join(rows, on=request.keys, nulls_equal=True, maintain_order="left_right") if request.keys else rows
        )

    def _with_estimated_cost(self, cutoffs: pl.DataFrame, labelling: pl.DataFrame) -> pl.DataFrame:
        """That of all scored rows, of which the labelled ones are a fair sample unless they depend on the score."""
        share = pl.col("sqlroc_share")
        rows = self.beside(cutoffs, labelling.select(*self.key_columns(), sqlroc_share="labelled_share"))
        is_fair = share == 1 if self.labels_depend_on_score else share > 0
        return rows.with_columns(
            pl.when(is_fair).then(pl.col("^sqlroc_expected_total_cost$") / share).name.keep(),
            sqlroc_estimated_cost=pl.when(is_fair).then(pl.col("total_cost") / share),
        )

    def confusion_at_cutoffs(self, cutoffs: pl.DataFrame, **own: Any) -> pl.DataFrame:
        """The columns of confusion_at, and the total cost, at each curve's own thresholds."""
        request = self.request
        by_score = {score: self.of_score(cutoffs, score) for score in request.scores}
        return pl.concat(
            self.run(sqlroc_confusion_at_cutoffs, scores=[score], cutoffs=rows, **request.costs, **own)
            for score, rows in by_score.items()
            if not rows.is_empty()
        )


@declared()
def sqlroc_confusion_at_cutoffs(
    data: Data,
    label: Outcome,
    score: Scores,
    cutoffs: Cutoffs,
    cost_fp: Cost = 0,
    cost_fn: Cost = 0,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """The columns of `confusion_at`, and the total cost, at each group's own thresholds."""


@declared()
def sqlroc_label_dependence(
    data: Data,
    label: Outcome,
    score: Scores,
    weight_kind: WeightKind | None = None,
    *,
    group_by: Keys = (),
    weight: Number | None = None,
    lower_is_positive: Direction = False,
    con: Connection | None = None,
) -> pl.DataFrame:
    """Each group's labelled share and, if that plainly depends on the score, the threshold that shows it best."""


def _with_unaudited(rows: str, weight: Sql, group_by: list[str]) -> str:
    """An audit gives unlabelled rows the weight 0. Where no row of a group stands for others, they count after all."""
    group = f"PARTITION BY {', '.join(map(identifier, group_by))}" if group_by else ""
    amount = f"sqlroc_double({weight})"
    is_unaudited = f"{amount} = 0 AND {IS_UNLABELLED} AND max({amount}) OVER ({group}) IN (0, 1)"
    weighed = f"CASE WHEN {is_unaudited} THEN cast_to_type(1, {weight}) ELSE {weight} END"
    return f"SELECT * REPLACE ({weighed} AS {weight}) FROM ({rows})"


@contextmanager
def evaluate(request: Request, *, on_step: Callable[[str], None]) -> Iterator[Evaluation]:
    """Reads the columns that the request names, once, and keeps them open for further questions."""
    needs, groups = (
        Needs(classes=[*request.positive, *request.negative]),
        request.group_by[: -1 if request.period else None],
    )
    given = {"label": request.label, "weight": request.weight, "group_by": groups, **request.costs}
    label = DECLARED["compare_cutoffs"].bind(given, needs.add)["label"]
    for score in request.scores:
        needs.add(score, Role.SCORE.reading)
    columns = {needs.name(alias): alias for alias in needs.columns if alias != label}
    columns |= {alias: needs.add(name, "key") for alias, name in request.slice_columns.items()}
    if request.cluster:
        columns[CLUSTER] = needs.add(request.cluster, "key")
    if request.period:
        if PERIOD in map(str.lower, columns):
            raise SqlrocError("--period adds the column 'period', so no other option may name one so. Rename it.")
        moment = needs.add(request.period[0], "clock")
        clock = f"sqlroc_clock({literal(request.period[0])}, {moment}, {literal(request.time_zone)})"
        columns[PERIOD] = periods.of_moment(clock, request.period[1], "{}")
        columns[IS_IN_UTC] = f"sqlroc_is_in_utc({moment})"
    on_step("reading")
    with translated_errors(), ExitStack() as cleanup:
        source = cleanup.enter_context(open_source(request.file, needs, None, request.table, request.encoding))
        if len({name.lower() for name in columns}) < len(columns):
            raise SqlrocError(f"two of the columns {listing(needs.names())} differ only in letter case. Rename one.")
        meet_half_floats(source, [columns[score] for score in request.scores], listed(request.threshold))
        weight = Sql(columns[request.weight]) if request.weight else None
        positive, negative = request.positive or None, request.negative or None
        outcome = label_expression(source.con, source.query, label, weight, positive, negative)
        if positive is None:  # Text would be parsed again by every function.
            outcome = unless_weightless(outcome, weight)
            outcome = Sql(f"CASE WHEN sqlroc_check_label({outcome}) THEN sqlroc_truth({outcome}) END")
        columns[LABEL] = outcome
        if request.weight_kind in ("sampling", "downsampled"):
            columns[SQUARED_WEIGHT] = Sql(f"power(sqlroc_double({weight}), 2)")
            columns[ONE_ROW] = Sql(f"sign(sqlroc_double({weight}))")
            columns[IS_UNLABELLED] = Sql(f"{label} IS NULL")
        selection = ", ".join(f"{alias} AS {identifier(name)}" for name, alias in columns.items())
        rows = f"SELECT {selection} FROM ({source.query})"
        if request.weight and request.weight_kind == "sampling":
            rows = _with_unaudited(rows, identifier(request.weight), request.group_by)
        ((n_rows,),) = source.con.execute(f"CREATE TEMP TABLE {TABLE} AS {rows}").fetchall()
        frame = source.con.table(TABLE).pl() if n_rows <= MOST_IN_MEMORY else None
        evaluation = Evaluation(request, source.con, on_step, frame)
        evaluation.compute()
        yield evaluation
