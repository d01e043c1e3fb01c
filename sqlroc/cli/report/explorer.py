"""What the report's script needs: each curve's stops, which are thresholds with their exact counts."""

import math
from typing import Any

import polars as pl

import sqlroc
from sqlroc.catalog.quoting import identifier, literal
from sqlroc.cli import presentation
from sqlroc.cli.evaluation import Evaluation
from sqlroc.cli.formats import finite
from sqlroc.cli.request import LABEL, TABLE

MOST_CURVES = 300
MOST_POINTS = 1000  # of one curve
POINTS_IN_ALL = 30_000
BIN_FIGURES = ["mean_score", "observed_rate", "ci_low", "ci_high"]


def curves(evaluation: Evaluation, cutoffs: pl.DataFrame, ending: str = "") -> list[dict[str, Any]]:
    request, shown = evaluation.request, shown_curves(evaluation)
    n_points = min(MOST_POINTS, POINTS_IN_ALL // shown.height)
    found = []
    for score in request.scores:
        own = evaluation.of_score(shown, score)
        if not own.is_empty():
            found += _of_model(evaluation, score, own, evaluation.matching(cutoffs, own), n_points)
    return [curve | {"name": curve["name"] + ending} for curve in found]


def shown_curves(evaluation: Evaluation) -> pl.DataFrame:
    """Their summaries. Past the limit, those that a note warns of come first, and then the largest."""
    filled = evaluation.results["model_summary"].filter(pl.col("n") > 0)
    claim = pl.struct(is_reversed=(pl.col("auc") < 0.5).fill_null(False), n="n")
    return filled.filter(claim.rank("ordinal", descending=True) <= MOST_CURVES)


def has_constant_costs(evaluation: Evaluation) -> bool:
    """Or none. Then the cheapest point for any other costs is a vertex of the hull."""
    return all(not isinstance(cost, str) and cost >= 0 for cost in evaluation.request.costs.values())


def _of_model(
    evaluation: Evaluation, score: str, summaries: pl.DataFrame, cutoffs: pl.DataFrame, n_points: int
) -> list[dict[str, Any]]:
    request, keys = evaluation.request, evaluation.key_columns()
    is_lower = score in request.lower_is_positive

    def run(function: Any, **own: Any) -> pl.DataFrame:
        return evaluation.matching(evaluation.run(function, scores=[score], **own), summaries)

    def each_curve(rows: pl.DataFrame) -> list[pl.DataFrame]:
        return [evaluation.matching(rows, curve).drop(keys) for curve in summaries.iter_slices(1)]

    spread = run(sqlroc.roc_points, max_points=n_points)
    rounds = pl.DataFrame({"threshold": _round_thresholds(spread["threshold"])}, {"threshold": pl.Float64})
    wanted, figures = [spread, cutoffs, summaries.join(rounds, how="cross")], ["threshold", "tp", "fp"]
    if has_constant_costs(evaluation):
        vertices = run(sqlroc.isotonic_calibration)
        wanted.append(vertices.with_columns(threshold=pl.col("score_high" if is_lower else "score_low")))
    else:
        figures.append("total_cost")
    stops = evaluation.confusion_at_cutoffs(pl.concat(rows.select(*keys, "threshold") for rows in wanted))
    bins = summaries.clear().with_columns(**dict.fromkeys(BIN_FIGURES, pl.lit(0)))
    if evaluation.has_probabilities(score):
        bins = run(sqlroc.calibration_table, strategy="quantile", weight_kind=request.weight_kind)
        bins = bins.with_columns(mean_score=1 - pl.col("mean_score")) if is_lower else bins
    parts = map(each_curve, (stops, cutoffs.drop_nulls("threshold"), bins, _distinct_scores(evaluation, score)))
    return [
        {
            "name": presentation.curve_name(evaluation, row),
            "score": score,
            "lower": is_lower,
            "isFloat": distinct["sqlroc_is_float"].item(),
            "hasEveryScore": distinct["sqlroc_n_scores"].item() < n_points,
            "positives": row["n_pos"],
            "negatives": row["n_neg"],
            "idleCost": own_stops["total_cost"][0],
            "stops": finite(own_stops.select(figures)).rows(),
            "rules": [
                [each["sqlroc_rule"], own_stops["threshold"].index_of(each["threshold"])] for each in rules.to_dicts()
            ],
            "bins": own_bins.select(BIN_FIGURES).rows(),
        }
        for row, own_stops, rules, own_bins, distinct in zip(summaries.to_dicts(), *parts, strict=True)
    ]


def _distinct_scores(evaluation: Evaluation, score: str) -> pl.DataFrame:
    """How many each curve has, and whether they are FLOAT, to which a typed threshold is then rounded."""
    request, column = evaluation.request, identifier(score)
    keys = [f"{literal(score)} AS model"] * (len(request.scores) > 1) + list(map(identifier, request.group_by))
    figures = [f"count(DISTINCT {column}) AS sqlroc_n_scores", f"sqlroc_is_float(min({column})) AS sqlroc_is_float"]
    query = f"SELECT {', '.join(keys + figures)} FROM {TABLE} WHERE {LABEL} IS NOT NULL GROUP BY ALL"
    distinct: pl.DataFrame = evaluation.con.sql(query).pl()
    return distinct


def _round_thresholds(scores: pl.Series) -> list[float]:
    """What people type: 30 to 300 equal steps across the scores, and single digits towards 0."""
    real = scores.filter(scores.is_finite()).sort()
    low, high = (0, 1) if real[0] >= 0 and real[-1] <= 1 else (real[0], real[-1])
    if not 0 < high / 2 - low / 2 < 1e300:
        return []
    power = math.floor(math.log10((high - low) / 30))
    steps = range(math.floor(low / 10**power), math.ceil(high / 10**power) + 1)
    small = [float(f"{digit}e{power - down}") for down in (1, 2, 3) for digit in (*range(1, 10), 1.5, 2.5)]
    return [float(f"{step}e{power}") for step in steps] + [each for each in small if real[0] <= each <= high]
