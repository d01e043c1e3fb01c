"""Holds every public function to each rule of docs/functions.md. A new function is picked up by itself."""

import inspect
import math

import duckdb
import polars as pl
import pytest
from support import COUNTS, assert_same, predictions, sql, sql_call

import sqlroc
from sqlroc.catalog.declarations import DECLARED, Role
from sqlroc.catalog.macros import all_macros, table_macro
from sqlroc.catalog.quoting import Sql, literal

FUNCTIONS = sorted({macro.name for macro in all_macros() if macro.is_public and macro.is_table})
BASE = predictions(n=150)
CUTOFFS = pl.DataFrame({"threshold": [0.4]})

# What each required parameter gets: by its name, or else by its role.
REQUIRED = {
    "label": "y", "score": "s", "score_a": "s", "score_b": "b", "scores": ["b", "s"], "classes": [False, True],
    "actual": "y", "predicted": "guess", "cost_fp": 2, "cost_fn": "amount", "cost_review": 0.5, "max_fpr": 0.3,
    "fold": "fold", "features": ["amount"], "cutoffs": CUTOFFS, "across": "fold", "reference": 2, "max_flagged": 30,
    "width": 0.1,
}  # fmt: skip
BY_ROLE = {Role.NUMBER: "amount", Role.COST: "amount", Role.KEY: "fold", Role.KEYS: ["fold"], Role.CLASS: "guess"}
QUICKER = {"replicates": 10, "min_rows": 1}
ROW_RESULTS = {name for name in FUNCTIONS if DECLARED[name].keeps_rows}
AGGREGATES = ["auc({})", "youden_cutoff({})", "min_cost_cutoff({}, 1, 1)", "roc_points({})", "confusion_at({})"]
AGGREGATES += ["average_precision({})", "ks_statistic({}, weight := w)"]


def parameters(function):
    return inspect.signature(getattr(sqlroc, function)).parameters


def having(*names, but=()):
    chosen = [each for each in FUNCTIONS if set(names) & set(parameters(each)) and each not in but]
    return pytest.mark.parametrize("function", chosen)


every_function = having("data")
with_labels = having("positive")
with_scores = having("score", "score_a", "scores")
with_groups = having("group_by", but=ROW_RESULTS)
with_weights = having("weight")


def arguments_for(function, changes):
    roles = DECLARED[function].roles
    arguments = {name: REQUIRED.get(name, BY_ROLE.get(roles[name])) for name in table_macro(function).required[1:]}
    if "fold" in parameters(function):
        arguments["fold"] = "fold"
    if "cutoffs_by" in parameters(function):
        arguments["cutoffs_by"] = []
    if "weight" in changes and "weight_kind" in parameters(function):
        arguments["weight_kind"] = "frequency"
    return arguments | {name: value for name, value in QUICKER.items() if name in parameters(function)} | changes


def in_python(function, frame, **changes):
    return getattr(sqlroc, function)(frame, **arguments_for(function, changes))


def call_in_sql(con, function, source="t", **changes):
    arguments = arguments_for(function, changes)
    if "cutoffs" in arguments:
        con.register("chosen", arguments["cutoffs"].to_arrow())
        arguments["cutoffs"] = "chosen"
    return sql_call(function, source, arguments)


@pytest.fixture
def run(stored):
    return lambda function, frame, **changes: sql(stored, frame, f"FROM {call_in_sql(stored, function, **changes)}")


@pytest.fixture
def refuses(stored):
    """Both forms raise the error, and SQL does even where no column of the result is used."""

    def check(function, frame, message, **changes):
        with pytest.raises(duckdb.Error, match=f"sqlroc: .*{message}"):
            sql(stored, frame, f"SELECT count(*) FROM {call_in_sql(stored, function, **changes)}")
        with pytest.raises(sqlroc.SqlrocError, match=f"^sqlroc: .*{message}"):
            in_python(function, frame, **changes)

    return check


def with_value(column, value, dtype=pl.Float64):
    """The base rows with one bad value, in a row that is positive."""
    first_positive = pl.int_range(pl.len()) == pl.col("y").arg_max()
    return BASE.with_columns(
        pl.when(first_positive).then(pl.lit(value, dtype)).otherwise(pl.col(column).cast(dtype)).alias(column)
    )


@every_function
def test_python_and_sql_agree_in_plain_types(run, function):
    result = run(function, BASE)
    assert result.height > 0
    assert_same(in_python(function, BASE), result)
    assert set(result.dtypes) <= {pl.Int64, pl.Float64, pl.String, pl.Boolean}


@pytest.mark.thorough
@every_function
def test_a_small_frame_gives_what_a_lazy_one_does(function):
    """The two reach their macro by different statements."""
    frame = BASE.with_columns(day=pl.date(2026, 1, 1 + pl.int_range(pl.len()) % 2))
    groups = {} if function in ROW_RESULTS else {"group_by": "day"}
    small, lazy = (in_python(function, data, **groups) for data in (frame, frame.lazy()))
    assert small.schema == lazy.schema
    assert_same(small, lazy)


@every_function
def test_python_has_the_parameters_of_the_macro(stored, function):
    query = (
        "SELECT parameters, comment FROM duckdb_functions() WHERE function_name = ? AND function_type = 'table_macro'"
    )
    names, description = stored.execute(query, [function]).fetchall()[0]
    assert set(names) - {"source"} == set(parameters(function)) - {"data", "positive", "negative", "con"}
    assert len(description) > 40
    assert function in sqlroc.__all__


@pytest.mark.thorough
@having("data", but=ROW_RESULTS)
def test_row_order_and_threads_do_not_matter(stored, run, function):
    result = run(function, BASE)
    stored.execute("SET threads = 1")
    try:
        assert_same(run(function, BASE.reverse()), result)
    finally:
        stored.execute("RESET threads")


SETTINGS = {
    "default_order": "desc", "default_null_order": "nulls_first", "integer_division": "true",
    "default_collation": "nocase", "ieee_floating_point_ops": "false", "preserve_insertion_order": "false",
    "preserve_identifier_case": "false", "TimeZone": "Asia/Tokyo",
}  # fmt: skip


@pytest.fixture(scope="module")
def unusual():
    """A connection with every setting that changes what plain SQL means."""
    with duckdb.connect() as con:
        sqlroc.install(con)
        con.execute("".join(f"SET {name} = '{value}';" for name, value in SETTINGS.items()))
        yield con


def variants(function):
    """Arguments that lead a function down each of its paths."""
    choices = {
        "max_points": [5], "thresholds": [[0.2, 0.5]], "max_flagged": [20], "max_reviewed": [9], "cluster": ["case"],
        "model": ["case"], "scheme": ["earlier"], "features": [["amount", "case", "moment"]], "weight": ["w"],
        "lower_is_positive": [True], "rule": ["corner", "best"], "strategy": ["quantile"],
        "edges": [[0.2, 0.5]], "prevalence": [0.1],
    }  # fmt: skip
    if function == "labels_needed":
        choices["metric"] = ["recall"]
    if function == "roc_average":
        choices["method"] = ["threshold"]
    if "across" in parameters(function):
        compared = {"across": "case"} | ({"reference": "a"} if "reference" in parameters(function) else {})
        return [{}, compared, {"weight": "w"}, {"lower_is_positive": True}]
    if "rule" in parameters(function):
        del choices["max_flagged"]
    sure = [{"confidence": 0.8, "min_recall": 0.5, "min_precision": 0.3}] * (function == "best_cutoff")
    return [{}, *sure] + [{name: each} for name in parameters(function) for each in choices.get(name, [])]


@pytest.mark.thorough
@every_function
def test_no_setting_changes_a_value(run, unusual, function):
    frame = with_value("s", None).with_columns(
        pl.col("g").replace("south", "NORTH"),
        case=pl.Series(["a", "A", "b"] * 50),
        moment=pl.datetime(2025, "fold", 1, 20, time_zone="UTC"),
    )
    for changes in variants(function):
        changes |= {} if function in ROW_RESULTS else {"group_by": ["g"]}
        found = sql(unusual, frame, f"FROM {call_in_sql(unusual, function, **changes)}").drop("moment", strict=False)
        wanted = run(function, frame, **changes).drop("moment", strict=False)
        assert_same(found.sort(pl.all()), wanted.sort(pl.all()))
    if function not in ROW_RESULTS:
        assert_same(sql(unusual, BASE, f"FROM {call_in_sql(unusual, function)}"), run(function, BASE))


@pytest.mark.parametrize("call", AGGREGATES)
def test_no_setting_changes_an_aggregate(stored, unusual, call):
    query = f"SELECT {call.format('y, s')} AS value FROM t"
    assert sql(unusual, BASE, query).equals(sql(stored, BASE, query))


CONSTANTS = {
    "threshold": 0.3, "threshold_a": 0.3, "threshold_b": 0.6, "thresholds": [0.2, 0.7], "max_flagged": 20,
    "max_reviewed": 9, "max_flag_rate": 0.2, "min_recall": 0.1, "min_precision": 0.1, "min_specificity": 0.1,
    "maximize": "recall", "max_fpr": 0.2, "bins": 3, "level": 0.8, "steps": 4, "min_rows": 5, "seed": 3,
    "replicates": 5, "reference": 3, "prevalence": 0.1, "weight_kind": "sampling", "scheme": "earlier",
    "lower_is_positive": True, "lower_is_positive_a": True, "lower_is_positive_b": True, "classes": [True, False],
}  # fmt: skip
INNER_NAMES = ["score", "grp", "pos", "tp", "n", "size", "point", "loss", "n_pos", "key", "z", "bin"]


@pytest.mark.thorough
@having(*CONSTANTS)
@pytest.mark.parametrize("spelling", ["bare", "own name", "qualified", "subquery"])
def test_no_name_of_the_callers_is_captured(stored, run, function, spelling):
    constants = {name: value for name, value in CONSTANTS.items() if name in parameters(function)}
    fixed = {"rule": "best"} if "rule" in parameters(function) else {}
    fixed |= {"across": "fold"} if "reference" in constants else {}
    columns = dict(zip(constants, constants if spelling == "own name" else INNER_NAMES, strict=False))
    forms = {"qualified": "r.{}", "subquery": "(SELECT {} FROM points)"}
    arguments = {name: Sql(forms.get(spelling, "{}").format(column)) for name, column in columns.items()}
    row = ", ".join(f"{literal(constants[name])} AS {column}" for name, column in columns.items())
    call = call_in_sql(stored, function, **arguments, **fixed)
    outer = "" if spelling == "subquery" else "points AS r, "
    found = sql(stored, BASE, f"WITH points AS (SELECT {row}) SELECT result.* FROM {outer}{call} AS result")
    assert_same(found.sort(pl.all()), run(function, BASE, **constants, **fixed).sort(pl.all()))


@pytest.mark.thorough
@with_groups
def test_groups_lead_in_the_given_order_and_stand_alone(run, function):
    frame = BASE.with_columns(pl.col("g").replace("north", None), part=pl.int_range(pl.len()) % 2)
    keys = [(0, "south"), (0, None), (1, "south"), (1, None)]
    alone = [
        run(function, frame.filter(pl.col("g").eq_missing(g), part=part)).select(
            pl.lit(part, pl.Int64).alias("part"), pl.lit(g, pl.String).alias("g"), pl.all()
        )
        for part, g in keys
    ]
    assert_same(run(function, frame, group_by=["part", "g"]), pl.concat(alone))
    assert_same(in_python(function, frame, group_by=["part", "g"]), pl.concat(alone))


@pytest.mark.thorough
@with_groups
def test_unknown_and_clashing_group_names_are_errors(stored, run, function):
    with pytest.raises(duckdb.Error, match="nowhere"):
        run(function, BASE, group_by=["nowhere"])
    with pytest.raises(sqlroc.SqlrocError, match=r"no column 'nowhere'.*'amount'"):
        in_python(function, BASE, group_by="nowhere")
    taken = run(function, BASE).columns[-1]
    frame = BASE.rename({"g": taken})
    with pytest.raises(duckdb.Error, match=r"sqlroc: .*name of a result column"):
        sql(stored, frame, f"SELECT count(*) FROM {call_in_sql(stored, function, group_by=[taken])}")
    with pytest.raises(sqlroc.SqlrocError, match="name of a result column"):
        in_python(function, frame, group_by=taken)


@pytest.mark.thorough
@with_groups
def test_any_name_works(stored, run, function):
    odd = "a \"b'; --"
    renamed = BASE.rename(
        {"y": "score", "s": "label", "b": "weight", "amount": "n", "guess": "source", "w": "select", "g": odd}
    )
    renamed = renamed.with_columns(grp=1, tp=1, threshold=1, place=1, key=1, extra=1, amount=pl.col("n"))
    new = {"label": "score", "score": "label", "score_a": "label", "score_b": "weight", "scores": ["weight", "label"]}
    new |= {"actual": "score", "predicted": "source", "cost_fn": "n"}
    changes = {name: new[name] for name in table_macro(function).required if name in new} | {"group_by": [odd]}
    wanted = run(function, BASE, group_by=["g"], weight="w").rename({"g": odd})
    assert_same(in_python(function, renamed, weight="select", **changes), wanted)
    call = call_in_sql(stored, function, '"my sums"', weight='"select"', **changes)
    assert_same(sql(stored, renamed, f'WITH "my sums" AS (FROM t) FROM {call}'), wanted)


@with_weights
def test_whole_weights_are_repeated_rows_and_zero_is_no_row(run, function):
    frame = pl.concat(
        [with_value("s", None), with_value("s", math.nan).with_columns(w=0 * pl.col("w"), g=pl.lit("nobody"))]
    )
    repeated = frame[[row for row, weight in enumerate(frame["w"]) for _ in range(weight)]]
    assert_same(run(function, frame, weight="w", group_by=["g"]), run(function, repeated, group_by=["g"]))


@pytest.mark.thorough
@with_weights
def test_huge_and_fractional_weights(run, function):
    huge = run(function, BASE.with_columns(pl.col("w") * 10**8), weight="w")
    fractional = run(function, BASE.with_columns((pl.col("w") / 10).cast(pl.Float32)), weight="w")
    for name in {*COUNTS, "n", "n_pos", "n_neg", "n_missing", "support"} & set(huge.columns):
        is_planned = function == "labels_needed"  # Labels to come are whole.
        assert (huge[name].dtype, fractional[name].dtype) == (pl.Int64, pl.Int64 if is_planned else pl.Float64)
        assert fractional[name].min() >= 0
    assert min(huge.height, fractional.height) > 0


@pytest.mark.thorough
@having("weight", but=["share_budget", "error_slices", "score_stability", "estimate_performance"])
@pytest.mark.parametrize("scale", [2.0**-165, 2.0**48])
def test_rates_hold_at_both_ends_of_the_range_of_weights(run, function, scale):
    options = {"weight": "w", "group_by": ["g"]} | dict.fromkeys({"weight_kind"} & {*parameters(function)}, "sampling")
    if function == "calibration_summary":  # Quantiles stand on the gaps between rows, and so follow the weights' scale.
        options["strategy"] = "uniform"
    scaled, plain = (run(function, BASE.with_columns(pl.col("w") * each), **options) for each in (scale, 1.0))
    sums = pl.selectors.matches("^(n|n_.*|tp|fp|fn|tn|support|total_cost|profit|.*_right|both_wrong|.*_flagged)$")
    if function == "model_alarms":  # So do the bins of its PSI.
        sums |= pl.selectors.by_name("psi")
    if function == "bootstrap_cutoff":  # Its draws follow the weights.
        sums |= pl.selectors.by_name("ci_low", "ci_high", "out_of_bag")
    assert_same(scaled.drop(sums), plain.drop(sums))


def test_grouped_weights_may_total_more_than_a_bigint_holds(stored):
    rows = "SELECT i % 2 AS g, i % 3 = 0 AS y, i AS s, 1e15 AS w FROM range(50000) t(i)"
    areas = f"WITH r AS ({rows}) SELECT auc FROM auc('r', y, s, group_by := ['g'], weight := {{}})"
    assert_same(*(stored.sql(areas.format(weight)).pl() for weight in ("w", "1")))


@pytest.mark.parametrize("weight", [1e160, 1e-160, 10**13])
def test_aggregates_refuse_weights_out_of_range(stored, weight):
    frame = BASE.with_columns(w=pl.lit(weight))
    with pytest.raises(duckdb.Error, match="from 1e-50 to 1e15"):
        sql(stored, frame, "SELECT auc(y, s, weight := w) FROM t")
    with pytest.raises(sqlroc.SqlrocError, match="from 1e-50 to 1e15"):
        frame.select(sqlroc.expr.auc("y", "s", weight="w"))


@pytest.mark.thorough
@with_weights
@pytest.mark.parametrize("weight", [None, math.nan, math.inf, -1, 1e160, 1e-160])
def test_bad_weights(refuses, function, weight):
    refuses(function, with_value("w", weight), "weight is", weight="w")


@having(
    "weight_kind",
    but=[
        "model_summary",
        "calibration_table",
        "calibration_summary",
        "best_cutoff",
        "validate_cutoff",
        "estimate_performance",
        "score_stability",
    ],
)
def test_intervals_on_weights_need_their_kind(refuses, function):
    refuses(function, BASE, "weight_kind is NULL.*frequency.*sampling", weight="w", weight_kind=None)


@pytest.mark.parametrize(
    ("function", "column"),
    [
        ("model_summary", "auc_ci_low"),
        ("calibration_table", "ci_low"),
        ("calibration_summary", "p_value"),
        ("score_stability", "p_value"),
    ],
)
def test_an_interval_beside_other_figures_is_null_without_the_kind(run, function, column):
    assert run(function, BASE, weight="w", weight_kind=None)[column].is_null().all()


@with_scores
@pytest.mark.parametrize("score", [math.nan, -math.inf])
def test_non_finite_scores(refuses, function, score):
    refuses(function, with_value("s", score), "score.* is -?(nan|inf), but must be finite")


@pytest.mark.thorough
@having("score", "score_a")
def test_scores_that_are_not_exact_numbers(refuses, function):
    refuses(function, BASE.with_columns(pl.col("s").cast(pl.String)), "must be a number")
    refuses(function, with_value("s", 2**53 + 1, pl.Int64), "9007199254740993")


@having(
    "cost_fn",
    but=[
        "validate_cutoff",
        "bootstrap_cutoff",
        "compare_cutoffs",
        "judge_cutoffs",
        "error_slices",
        "estimate_performance",
    ],
)
def test_costs_must_be_finite_where_they_apply(run, refuses, function):
    refuses(function, with_value("amount", None), "cost_fn is NULL")
    refuses(function, BASE, "cost_fp is inf", cost_fp=math.inf)
    assert_same(run(function, BASE.with_columns(amount=pl.when("y").then("amount"))), run(function, BASE))


@pytest.mark.thorough
@having("positive", but=ROW_RESULTS)
def test_label_codings(run, function):
    wanted = run(function, BASE)
    for true, false in [(1, 0), (" YES", "no"), ("True", "0")]:
        assert_same(run(function, BASE.with_columns(pl.col("y").replace_strict({True: true, False: false}))), wanted)
    named = BASE.with_columns(pl.col("y").replace_strict({True: "Fraud ", False: "fine"}))
    assert_same(in_python(function, named, positive="FRAUD"), wanted)


@with_labels
@pytest.mark.parametrize("label", [2, 0.4])
def test_bad_labels(refuses, function, label):
    refuses(function, with_value("y", label), f"label is {label}.*positive=")


@having("score", "score_a", "scores", but=[*ROW_RESULTS, "score_stability", "share_budget", "estimate_performance"])
def test_missing_rows_are_left_out_and_counted(run, function):
    gaps = [
        BASE.head(2).with_columns(y=pl.lit(None, pl.Boolean)),
        BASE.head(3).with_columns(s=pl.lit(None, pl.Float64)),
    ]
    result, wanted = run(function, pl.concat([BASE, *gaps])), run(function, BASE)
    if function == "compare_groups":  # Its flag rate counts unlabelled rows too.
        result, wanted = (each.filter(pl.col("metric") != "flag_rate") for each in (result, wanted))
    counts_all_rows = ["n_missing", "n_flagged", "n_reviewed", "n_scored", "labelled_share", "estimated_cost"]
    counts_all_rows += ["missing_share", "psi"]
    assert_same(result.drop(counts_all_rows, strict=False), wanted.drop(counts_all_rows, strict=False))
    if result.height == 1 and function not in ("labels_needed", "model_alarms"):
        assert result["n_missing"].item() == 5


@pytest.mark.thorough
@every_function
def test_an_empty_source_gives_no_rows(run, function):
    assert run(function, BASE.clear()).schema == run(function, BASE).schema
    assert run(function, BASE.clear()).height == in_python(function, BASE.clear()).height == 0


@having("label", "actual", but=ROW_RESULTS)
@pytest.mark.parametrize("label", [True, False])
def test_one_class_keeps_its_rows_and_undefined_is_null(run, function, label):
    result = run(function, BASE.with_columns(y=label))
    assert result.height > 0
    for column in result.select(pl.col(pl.Float64)):
        assert not column.is_nan().any(), column.name
        assert column.is_finite().all() or "threshold" in column.name or function == "bootstrap_cutoff", column.name


@having(
    "lower_is_positive",
    "lower_is_positive_a",
    but=[*ROW_RESULTS, "calibration_table", "calibration_summary", "bootstrap_cutoff", "score_stability"],
)
def test_lower_is_positive_mirrors_the_scores(run, function):
    frame = BASE.with_columns((pl.col("s", "b") * 64).round() / 64)  # Sixty-fourths mirror exactly.
    directions = {name: True for name in parameters(function) if name.startswith("lower_is_positive")}
    grid = {"thresholds": [0.25, 0.5, 0.75]} if function == "decision_curve" else {}
    grid |= {"cutoffs": pl.DataFrame({"threshold": [0.5]})} if function == "judge_cutoffs" else {}
    mirrored = run(function, frame.with_columns(s=1 - pl.col("s"), b=1 - pl.col("b")), **directions, **grid)
    thresholds = [name for name in mirrored.columns if "threshold" in name]
    if function == "isotonic_calibration":
        mirrored = mirrored.with_columns(score_low=1 - pl.col("score_high"), score_high=1 - pl.col("score_low"))
    if function == "model_alarms":  # The PSI's bins end at a score, and so do not mirror.
        mirrored = mirrored.with_columns(run(function, frame)["psi"])
    mirrored = mirrored.with_columns(pl.selectors.by_name("lower_is_positive", require_all=False).not_())
    assert_same(
        mirrored.with_columns((1 - pl.col(name)).alias(name) for name in thresholds), run(function, frame, **grid)
    )


@having("threshold")
def test_the_default_threshold_needs_probabilities(run, refuses, function):
    frame = with_value("s", 1.5)
    if function == "model_summary":
        assert run(function, frame).select("accuracy", "f1", "brier", "log_loss").row(0) == (None,) * 4
    elif function == "compare_groups":
        assert set(run(function, frame)["metric"]) == {"auc"}
    elif function == "labels_needed":  # The AUC needs no threshold.
        assert run(function, frame)["n"].item() > 0
        refuses(function, frame, r"1.5 is outside \[0, 1\].*Give threshold", metric="recall")
    else:
        refuses(function, frame, r"1.5 is outside \[0, 1\].*Give threshold")
    assert_same(in_python(function, frame, threshold=0.5), run(function, frame, threshold=0.5))
    refuses(function, BASE, "threshold is NULL", threshold=None)


@pytest.mark.parametrize(
    "function",
    [
        "roc_points",
        "pr_points",
        "threshold_sweep",
        "cost_curve",
        "youden_cutoff",
        "min_cost_cutoff",
        "corner_cutoff",
        "best_cutoff",
    ],
)
@pytest.mark.parametrize("lower", [False, True])
def test_reported_thresholds_give_the_reported_counts(run, function, lower):
    frame = BASE.with_columns(pl.col("s").cast(pl.Float32))
    for threshold, *counts in (
        run(function, frame, lower_is_positive=lower).select("threshold", *COUNTS).gather_every(30).rows()
    ):
        assert (
            list(run("confusion_at", frame, threshold=threshold, lower_is_positive=lower).select(COUNTS).row(0))
            == counts
        )


BAD_ARGUMENTS = {
    "max_points": (1, "whole number from"), "bins": (2.5, "whole number from 1 to 10000"),
    "level": (95, "between 0 and 1"), "maximize": ("f3", "one of f1, f2"), "min_recall": (95, "from 0 to 1"),
    "max_flagged": (-1, "0 or more"), "max_reviewed": (-1, "0 or more"), "max_fpr": (0, "above 0"),
    "method": ("mean", "one of (vertical|adjusted), "), "rule": ("f1", "youden, corner"),
    "scheme": ("later", "others, earlier"), "replicates": (10**9, "2 to 10000"),
    "confidence": (95, "between 0.5 and 1"), "prevalence": (0, "between 0 and 1"), "strategy": ("equal", "uniform"),
    "edges": ([0.5, None], "a list of"), "steps": (0, "1 to 10000"), "weight_kind": ("both", "frequency"),
    "thresholds": ([0.5, None], "a number"), "width": (5, "below 1"), "metric": ("f1", "one of auc, recall"),
}  # fmt: skip


@pytest.mark.parametrize(
    ("function", "name"),
    [(function, name) for function in FUNCTIONS for name in BAD_ARGUMENTS if name in parameters(function)],
)
def test_bad_arguments_say_what_is_allowed(refuses, function, name):
    value, allowed = BAD_ARGUMENTS[name]
    refuses(function, BASE, f"{name} is .*{allowed}", **{name: value})


WRONG_KINDS = [[1, "a"], print, pl.DataFrame({"a": [1]}), {"a": 1}]


@every_function
def test_an_argument_of_the_wrong_kind_is_named(function):
    declaration = DECLARED[function]
    for name, role in declaration.roles.items():
        wrong = [each for each in WRONG_KINDS if not (role is Role.METRIC and callable(each))]
        wrong = [print] if role in (Role.SCORE, Role.KEYS, Role.NUMBERS, Role.TABLE) or name == "classes" else wrong
        for value in wrong + ["text", True] * (declaration.kinds[name][0] in (int, float) and role is Role.CONSTANT):
            with pytest.raises(sqlroc.SqlrocError, match=f"(?s)^sqlroc: {name} is .*but must be"):
                in_python(function, BASE, **{name: value})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda con: sqlroc.auc(BASE, "y", "s", con="my.duckdb"),
            "con is 'my.duckdb', but must be a DuckDB connection",
        ),
        (lambda con: sqlroc.register("my.duckdb"), "con is 'my.duckdb'"),
        (lambda con: sqlroc.install(None), "con_or_path is None"),
        (lambda con: sqlroc.create_views(con, BASE, "y", "s"), "source is of type polars.DataFrame"),
        (lambda con: sqlroc.auc(BASE.lazy(), "y", BASE["s"]), "score is of type polars.Series.*frame in memory"),
        (lambda con: sqlroc.auc(BASE, "y", "s", positive=print), "must be a label"),
        (lambda con: sqlroc.min_cost_cutoff(BASE, "y", "s", [1, 2], 1), "must be a number, a column name"),
        (lambda con: sqlroc.threshold_grid([1, 2]), r"steps is \[1, 2\], but must be a number"),
        (lambda con: sqlroc.register_metric(con, "j", "f1"), "metric is 'f1', but must be a function"),
        (lambda con: sqlroc.best_cutoff(BASE, "y", "s", maximize=lambda y, p: 1), "tp, fp, fn, tn"),
    ],
)
def test_other_mistakes_of_kind(tuned, mistake, message):
    with pytest.raises(sqlroc.SqlrocError, match=message):
        mistake(tuned)


@pytest.mark.parametrize("connection", ["stored", "tuned"])
@pytest.mark.parametrize("call", AGGREGATES)
def test_aggregate_forms_refuse_bad_input(request, connection, call):
    con = request.getfixturevalue(connection)
    for frame, columns, message in [
        (with_value("s", math.nan), "y, s", "score is nan"),
        (with_value("y", -1), "y, s", "label is -1"),
        (BASE, "y, 's'", "score is 's'"),
    ]:
        with pytest.raises(duckdb.Error, match=f"sqlroc: {message}"):
            sql(con, frame, f"SELECT count(x) FROM (SELECT {call.format(columns)} AS x FROM t)")
