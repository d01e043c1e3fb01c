"""An evaluation in words and formatted cells, for the terminal and the report alike."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from sqlroc.catalog.periods import UTC
from sqlroc.cli.evaluation import RULES, Evaluation
from sqlroc.cli.intervals import RATES
from sqlroc.cli.request import PERIOD

MISSING = "-"
MOST_OF_A_KIND = 4  # notes
ALARMS = {"auc_fell": "the AUC fell", "scores_moved": "the scores moved"}  # the columns of model_alarms
LABELS_DEPEND = "The labels depend on the score, so the labelled rows alone would mislead"


@dataclass
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    n_names: int  # how many leading columns are names and not figures


def rate(value: float | None) -> str:
    if value is None:
        return MISSING
    if 0 < abs(value) < 0.00001:
        return f"{value:.1e}"
    return f"{value:.{5 if 0 < abs(value) < 0.001 else 4 if 0 < abs(value) < 0.01 else 3}f}"


def distinct_rates(first: float, second: float) -> tuple[str, str]:
    """Two rates, with enough digits to show that they differ."""
    digits = next((count for count in range(3, 10) if round(first, count) != round(second, count)), 3)
    return f"{first:.{digits}f}", f"{second:.{digits}f}"


def amount(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}" if abs(value) >= 1 else f"{value:.3g}"


def about(value: float | None) -> str:
    """An estimated amount, whose decimals would claim too much."""
    return MISSING if value is None else f"{value:.2g}" if abs(value) < 10 else amount(round(value))


def threshold(value: float | None) -> str:
    """With all of its digits, because a rounded threshold flags other rows."""
    if value is None:
        return MISSING
    return "flag nothing" if math.isinf(value) else repr(value).removesuffix(".0")


def name(value: object) -> str:
    """A user's text, with control characters shown and not obeyed."""
    text = "(missing)" if value is None else str(value)
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def interval(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"{rate(low)} to {rate(high)}"


def p_value(value: float | None) -> str:
    return MISSING if value is None else "< 1e-300" if value < 1e-300 else f"{value:.2g}"


def alarm(has_fired: bool | None) -> str:
    return MISSING if has_fired is None else "yes" if has_fired else "no"


def reference(evaluation: Evaluation) -> str:
    first, *others = evaluation.request.reference_periods
    return f"the periods from {first} to {others[-1]}" if others else f"the period from {first}"


def curve_name(evaluation: Evaluation, row: dict[str, Any]) -> str:
    """With those of the groups that the row has."""
    request = evaluation.request
    model = row["model"] if len(request.scores) > 1 else request.scores[0]
    return ", ".join([name(model), *(f"{name(key)} = {name(row[key])}" for key in request.group_by if key in row)])


def counted(evaluation: Evaluation, noun: str) -> str:
    """With weights, every count is a sum of weights."""
    return f"weighted {noun}" if evaluation.request.weight else noun


def rows_differ(evaluation: Evaluation) -> bool:
    """Whether a model scored rows that another did not."""
    own, shared = (
        rows["n"].cast(pl.Float64).sort() for rows in (evaluation.results["model_summary"], evaluation.ranking)
    )
    return not own.is_close(shared, rel_tol=1e-12).all()


def label_warning(evaluation: Evaluation) -> str:
    """What shows that the labels depend on the score, and what to do; or nothing."""
    if not evaluation.labels_depend_on_score:
        return ""
    gap = evaluation.results["label_dependence"].row(0, named=True)
    flagged, passed = (f"{100 * gap[f'labelled_share_{side}']:.3g}%" for side in ("flagged", "passed"))
    advice = (
        "Go by the estimates for all scored rows. To choose a cutoff, give --weight with --weight-kind sampling: "
        "1 over its chance of a label for a labelled row, and 0 for the others."
    )
    if evaluation.results["estimate_performance"]["estimate"].has_nulls():
        advice += " An estimate is missing where some scores have no labels: label a random sample of those rows."
    if len(evaluation.request.scores) > 1:
        advice += " The estimates hold only for the model whose score decided which rows got a label."
    return (
        f"For {curve_name(evaluation, gap)}, {flagged} of the rows on the flagged side of {gap['threshold']:.3g} "
        f"have a label, and {passed} of the others. {advice}"
    )


def _table(
    evaluation: Evaluation, title: str, rows: pl.DataFrame, cells: dict[str, Any], n_names: int = 0
) -> TextTable:
    """`cells` gives each heading its format and the columns that the format takes."""
    request = evaluation.request
    keys = request.keys or ["model"]
    body = [
        [name(row.get(key, request.scores[0])) for key in keys]
        + [show(*(row[column] for column in columns)) for show, *columns in cells.values()]
        for row in rows.iter_rows(named=True)
    ]
    return TextTable(title, [*map(name, keys), *cells], body, len(keys) + n_names)


def _models(evaluation: Evaluation) -> TextTable:
    results, summary = evaluation.results, evaluation.results["model_summary"]
    cells: dict[str, Any] = {"AUC": (rate, "auc")}
    if "auc_ci" in results:
        cells["95% interval"] = (interval, "auc_ci_low", "auc_ci_high")
    cells |= {"Gini": (rate, "gini"), "KS": (rate, "ks"), "avg precision": (rate, "average_precision")}
    if "confusion_at" in results and results["confusion_at"]["threshold"].n_unique() == 1:
        cells[f"accuracy at {threshold(results['confusion_at']['threshold'][0])}"] = (rate, "accuracy")
    elif "confusion_at" in results:
        thresholds = results["confusion_at"].select(*evaluation.key_columns(), "threshold")
        summary = summary.join(thresholds, evaluation.request.keys, "left", nulls_equal=True, maintain_order="left")
        cells |= {"accuracy": (rate, "accuracy"), "at threshold": (threshold, "threshold")}
    cells |= {"baseline": (rate, "baseline_accuracy")} | _sizes(evaluation)
    return _table(evaluation, "Models (the baseline always guesses the larger class)", summary, cells)


def _estimates(evaluation: Evaluation) -> TextTable:
    def figure(metric: str, *values: float | None) -> str:
        show = rate if metric in ("recall", "precision", "auc") else about
        return MISSING if None in values else " to ".join(map(show, values))

    cells = {
        "figure": (name, "metric"),
        "estimate": (figure, "metric", "estimate"),
        "95% interval": (figure, "metric", "ci_low", "ci_high"),
        "labelled share": (rate, "labelled_share"),
        "rests on": (lambda basis: basis or MISSING, "basis"),
    }
    thresholds = dict.fromkeys(evaluation.given_thresholds.get(score, 0.5) for score in evaluation.request.scores)
    title = f"Estimates for all scored rows (at the threshold {' or '.join(map(threshold, thresholds))})"
    rows = evaluation.results["estimate_performance"]
    has_threshold = (rows["metric"] == "recall").any()
    return _table(evaluation, title if has_threshold else title.partition(" (")[0], rows, cells, 1)


def _sizes(evaluation: Evaluation) -> dict[str, Any]:
    return {counted(evaluation, "rows"): (amount, "n"), counted(evaluation, "positives"): (amount, "n_pos")}


def _monitoring(evaluation: Evaluation) -> list[TextTable]:
    if not evaluation.request.reference:
        return []
    moves: dict[str, Any] = {counted(evaluation, "scored rows"): (amount, "n"), "mean score": (rate, "mean_score")}
    moves |= {"PSI": (rate, "psi"), "PSI by chance": (rate, "psi_noise"), "KS": (rate, "ks")}
    alarms: dict[str, Any] = {"AUC": (rate, "auc"), "reference": (rate, "reference_auc")}
    alarms |= {"AUC fell": (alarm, "auc_fell"), "PSI": (rate, "psi"), "scores moved": (alarm, "scores_moved")}
    alarms |= {"without a score": (rate, "missing_share"), "labelled share": (rate, "labelled_share")}
    changes: dict[str, Any] = {
        "figure": (name, "metric"),
        "now": (rate, "estimate"),
        "reference": (rate, "reference_estimate"),
    }
    changes |= {"difference": (rate, "difference")}
    test = {"95% interval": (interval, "ci_low", "ci_high"), "p-value": (p_value, "p_value")}
    against = f"(against {reference(evaluation)})"
    return [
        _table(evaluation, f"{title} {against}", evaluation.results[function], cells, n_names)
        for function, title, cells, n_names in [
            ("model_alarms", "Alarms", alarms, 0),
            ("score_stability", "Stability of the scores", moves, 0),
            ("compare_groups", "Change in the figures", changes | test, 1),
        ]
        if function in evaluation.results and not evaluation.results[function].is_empty()
    ]


def recommended(evaluation: Evaluation, cutoffs: pl.DataFrame) -> pl.DataFrame:
    """Each curve's cheapest cutoff or, without costs, Youden's."""
    names = {rule: name for rule, name, _ in RULES.values()}
    return cutoffs.filter(sqlroc_rule=names[evaluation.request.recommended_rule])


def _on_new_rows(evaluation: Evaluation, cutoffs: pl.DataFrame) -> TextTable:
    rows = recommended(evaluation, cutoffs)
    cells: dict[str, Any] = {"rule": (name, "sqlroc_rule"), "threshold": (threshold, "threshold")}
    cells |= {"recall seen": (rate, "recall"), "recall to expect": (rate, "sqlroc_expected_recall")}
    if rows["sqlroc_expected_total_cost"].is_not_null().any():
        seen = (amount, "total_cost") if evaluation.labelling is None else (about, "sqlroc_estimated_cost")
        cells[counted(evaluation, "cost seen")] = seen
        cells[counted(evaluation, "cost to expect")] = (about, "sqlroc_expected_total_cost")
    return _table(evaluation, "What to expect on new rows (as many as these, and like them)", rows, cells, 1)


def tables(evaluation: Evaluation, cutoffs: pl.DataFrame) -> list[TextTable]:
    results, request = evaluation.results, evaluation.request
    found = [_models(evaluation)]
    if rows_differ(evaluation):
        cells = {"AUC": (rate, "auc")} | _sizes(evaluation)
        found.append(_table(evaluation, "Ranking (on the rows that all models scored)", evaluation.ranking, cells))
    if "compare_auc" in results:
        differences: dict[str, Any] = {
            "best": (name, "best"),
            "AUC difference": (rate, "difference"),
            "95% interval": (interval, "ci_low", "ci_high"),
            "p-value": (p_value, "p_value"),
        }
        if rows_differ(evaluation):
            differences[counted(evaluation, "rows")] = (amount, "n")
        found.append(
            _table(
                evaluation,
                "Difference from the best model (paired test, allowing for having picked the best)",
                results["compare_auc"],
                differences,
                1,
            )
        )
    found += _monitoring(evaluation)
    rules: dict[str, Any] = {"rule": (name, "sqlroc_rule"), "threshold": (threshold, "threshold")}
    rules |= {column: (rate, column) for column in ("recall", "specificity", "precision")}
    rules |= {counted(evaluation, column): (amount, column) for column in ("tp", "fp", "fn", "tn")}
    if request.costs and evaluation.labelling is None:
        rules[counted(evaluation, "cost")] = (amount, "total_cost")
    elif request.costs and cutoffs["sqlroc_estimated_cost"].is_not_null().any():
        rules |= {"labelled share": (rate, "sqlroc_share"), "estimated cost": (about, "sqlroc_estimated_cost")}
    sides = {"below" if score in request.lower_is_positive else "above" for score in request.scores}
    flagged = f"at or {sides.pop() if len(sides) == 1 else 'beyond'}"
    found.append(_table(evaluation, f"Cutoffs (a score {flagged} the threshold is flagged)", cutoffs, rules, 1))
    if "validate_cutoff" in results:
        found.append(_on_new_rows(evaluation, cutoffs))
    if request.has_intervals:
        ranges = {"rule": rules["rule"]} | {column: (interval, f"{column}_low", f"{column}_high") for column in RATES}
        with_intervals = cutoffs.filter(pl.any_horizontal(pl.col("recall_low", "specificity_low").is_not_null()))
        found.append(_table(evaluation, "The cutoffs' 95% intervals", with_intervals, ranges, 1))
    return [_estimates(evaluation), *map(_of_labelled_rows, found)] if evaluation.labels_depend_on_score else found


def _of_labelled_rows(table: TextTable) -> TextTable:
    """Says so in the title, unless the table needs no labels."""
    heading, bracket, aside = table.title.partition(" (")
    return table if "PSI" in table.header else replace(table, title=f"{heading}, labelled rows only{bracket}{aside}")


def verdict(evaluation: Evaluation) -> str:
    return "On the labelled rows only: " * evaluation.labels_depend_on_score + _verdict(evaluation)


def _verdict(evaluation: Evaluation) -> str:
    summary = evaluation.results["model_summary"]
    judged = summary.drop_nulls("auc")
    if judged.is_empty():
        return "No AUC can be computed: it needs both positives and negatives."
    if evaluation.request.group_by:
        beating = (summary["accuracy"] > summary["baseline_accuracy"]).drop_nulls()
        ending = f" Of {len(beating):,} accuracies, {beating.sum():,} beat their baseline." if len(beating) else ""
        areas = judged["auc"].sort()
        if len(areas) == 1:
            return f"One curve has an AUC, which is {rate(areas[0])}.{ending}"
        return f"The AUC runs from {rate(areas[0])} to {rate(areas[-1])} over {len(areas):,} curves.{ending}"
    if evaluation.best_curves().is_empty():
        return f"No model ranks best: {_why_unranked(evaluation, evaluation.ranking['n'][0])}."
    winner = evaluation.best_curves()
    best, rows = evaluation.matching(summary, winner).row(0, named=True), counted(evaluation, "rows")
    verb, conditions = "ranks best, with" if summary.height > 1 else "has", ""
    if rows_differ(evaluation):
        verb = f"ranks best on the {amount(winner['n'][0])} {rows} that all models scored, with"
        conditions = f" on its own {amount(best['n'])} {rows}"
    opening = f"{curve_name(evaluation, best)} {verb} an AUC of {rate(winner['auc'][0])}."
    if best["accuracy"] is None:
        return f"{opening} Its scores are not probabilities, so it has no accuracy until you choose a threshold for it."
    if evaluation.request.threshold is not None:
        judged_at = evaluation.matching(evaluation.results["confusion_at"], winner)["threshold"][0]
        conditions = f" at the threshold {threshold(judged_at)}{conditions}"
    return f"{opening} Its {_against_baseline(best, conditions)}."


def _against_baseline(row: dict[str, Any], conditions: str = "") -> str:
    accuracy, baseline = distinct_rates(row["accuracy"], row["baseline_accuracy"])
    if accuracy == baseline:
        return f"accuracy of {accuracy}{conditions} only equals the baseline"
    outcome = "beats" if row["accuracy"] > row["baseline_accuracy"] else "does not beat"
    return f"accuracy of {accuracy}{conditions} {outcome} the baseline of {baseline}"


def _why_unranked(evaluation: Evaluation, n_shared: float) -> str:
    if not n_shared:
        return "no labelled row has a score from every model"
    return f"the {amount(n_shared)} {counted(evaluation, 'rows')} that all models scored are of one class"


def _curve_notes(evaluation: Evaluation) -> list[str]:
    """The gravest kind first. Of each kind only a few, and a count of the rest."""
    summary, rows = evaluation.results["model_summary"], counted(evaluation, "rows")
    in_verdict = summary.height == 1 and not evaluation.request.group_by and not summary["auc"].has_nulls()
    reversal = "The score or the label may be reversed: check --lower-is-positive and --positive."
    kinds: list[tuple[pl.Expr, Callable[[dict[str, Any]], str], str]] = [
        (
            pl.col("auc") < 0.5,
            lambda row: f"an AUC of {rate(row['auc'])} is worse than guessing. {reversal}",
            "an AUC below 0.5",
        ),
        (
            pl.col("auc").is_null(),
            lambda _: "the AUC is undefined, because the rows do not have both classes.",
            "no AUC",
        ),
        (
            pl.col("n_missing") > 0,
            lambda row: f"{rows} left out for a missing label or score: {amount(row['n_missing'])}.",
            "rows left out",
        ),
        (
            (pl.col("accuracy") <= pl.col("baseline_accuracy"))
            & (not in_verdict and not evaluation.labels_depend_on_score),
            lambda row: f"an {_against_baseline(row)}.",
            "an accuracy that does not beat the baseline",
        ),
    ]
    found = []
    for applies, sentence, what in kinds:
        curves = summary.filter(applies).to_dicts()
        shown = curves if len(curves) <= MOST_OF_A_KIND else curves[: MOST_OF_A_KIND - 1]
        found += [f"{curve_name(evaluation, row)}: {sentence(row)}" for row in shown]
        if n_more := len(curves) - len(shown):
            found.append(f"Another {n_more:,} curves have {what}.")
    return found


def _alarm_notes(evaluation: Evaluation) -> list[str]:
    """Only model_alarms decides that something has changed. The most recent alarms come first."""
    if (alarms := evaluation.results.get("model_alarms")) is None:
        return []
    if alarms.is_empty():
        return ["No period comes after the reference, so there are no alarms to judge."]
    found, curve = [], evaluation.key_columns()[:-1]
    for column, change in ALARMS.items():
        fired = alarms.filter(column).sort(PERIOD, descending=True, maintain_order=True)
        curves = [each for _, each in fired.group_by(curve or pl.lit(0), maintain_order=True) if each.height]
        for rows in curves[:MOST_OF_A_KIND]:
            when = "in the period" if rows.height == 1 else f"in {rows.height:,} periods, most recently that"
            whose = curve_name(evaluation, rows.drop(PERIOD).row(0, named=True))
            found.append(f"Alarm for {whose}: {change} {when} from {rows[PERIOD][0]}.")
        if len(curves) > MOST_OF_A_KIND:
            found.append(f"In all, {change} for {len(curves):,} models or groups. The table of alarms names them.")
    return found


def notes(evaluation: Evaluation) -> list[str]:
    """What a reader should know before trusting the figures."""
    found = _alarm_notes(evaluation) + _curve_notes(evaluation)
    if rows_differ(evaluation):
        found.append(
            "The models scored different rows. The ranking uses the rows that all of them scored, a paired test "
            "those that both scored, and every other figure the model's own."
        )
        if evaluation.request.group_by and evaluation.ranking["auc"].has_nulls():
            found.append("A group has no best model where the rows that all models scored lack a class.")
    request = evaluation.request
    if request.threshold is not None:
        found += [
            f"{name(score)}: --threshold {request.threshold:.15g} is outside its scale, and is not applied to it."
            for score in request.scores
            if score not in evaluation.given_thresholds
        ]
    if "periods" in evaluation.results:
        hint = " For local days, give --time-zone, such as Europe/Berlin." * (request.time_zone == UTC)
        found.append(f"Times that have no local zone fall in the periods of {request.time_zone}.{hint}")
    elif request.time_zone != UTC:
        found.append("--time-zone changes nothing here: no time is in UTC, so each falls in its own day.")
    if not request.has_intervals:
        found.append(
            f"On weighted rows, intervals{', alarms' * bool(request.reference)} and the figures to expect on new rows "
            "need --weight-kind: frequency, sampling or downsampled."
        )
    if request.cluster:
        found.append(
            f"The intervals of the AUCs, differences and cutoffs allow for rows with the same {name(request.cluster)}. "
            f"All else{', including the alarms,' * bool(request.reference)} takes the rows as independent."
        )
    return found
