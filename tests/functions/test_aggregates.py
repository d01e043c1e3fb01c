"""The aggregate forms, in pure SQL, after `register` and as Polars expressions, against the independent answers."""

import math
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pytest
from functions.test_columns import answers, compare
from support import WEIGHTS, assert_same, close, predictions, random_cases, sql

import sqlroc
from sqlroc import expr
from sqlroc.catalog.quoting import Sql, macro_call

FRAME = predictions()
FORMS = ["stored", "tuned", "expr"]
every_form = pytest.mark.parametrize("form", FORMS)

# The aggregate, its own arguments, and the table function and column that it must agree with.
CALLS = [
    ("auc", {}, "auc", "auc"),
    ("average_precision", {}, "average_precision", "average_precision"),
    ("ks_statistic", {}, "model_summary", "ks"),
    ("youden_cutoff", {}, "youden_cutoff", "threshold"),
    ("min_cost_cutoff", {"cost_fp": 0.1, "cost_fn": 0.3}, "min_cost_cutoff", "threshold"),
    ("min_cost_cutoff", {"cost_fp": -1, "cost_fn": -2}, "min_cost_cutoff", "threshold"),
    ("confusion_at", {"threshold": 0.25}, "confusion_at", None),
    ("roc_points", {}, "roc_points", None),
]
OWN = {name: own for name, own, _, _ in CALLS if name != "roc_points"}


@pytest.fixture
def run(request, form):
    """The aggregate of each value of g, as the column `found`."""

    def aggregate(frame, name, own, **options):
        if form == "expr":
            value = getattr(expr, name)("y", "s", **own, **options)
            return frame.group_by("g").agg(found=value).sort("g", nulls_last=True)
        required = [own[cost] for cost in ("cost_fp", "cost_fn") if cost in own]
        named = ({} if required else own) | options | ({"weight": Sql("w")} if "weight" in options else {})
        call = macro_call(name, [Sql("y"), Sql("s"), *required], named)
        return sql(request.getfixturevalue(form), frame, f"SELECT g, {call} AS found FROM t GROUP BY g ORDER BY g")

    return aggregate


@every_form
@pytest.mark.parametrize("weights", WEIGHTS)
def test_each_gives_its_table_functions_answer(run, form, weights):
    frame = random_cases(list(WEIGHTS).index(weights), n_groups=30, most_rows=90, weights=weights)
    options = {"lower_is_positive": weights == "whole"} | ({} if weights == "none" else {"weight": "w"})
    for name, own, function, column in CALLS[: -1 if form == "expr" else None]:
        wanted, found = answers(function, frame, own | options), run(frame, name, own, **options)
        assert found.filter(pl.col("g").is_in([g for (g,) in wanted], nulls_equal=True).not_())["found"].is_null().all()
        found = found.filter(pl.col("g").is_in([g for (g,) in wanted], nulls_equal=True))
        if column:
            compare(found.rename({"found": column}), {g: {column: each[column]} for g, each in wanted.items()}, name)
        else:
            found = (found.explode("found") if name == "roc_points" else found).unnest("found")
            compare(found, wanted, name)
            assert found.schema == getattr(sqlroc, function)(frame, "y", "s", **own, **options, group_by="g").schema


@every_form
@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("s", math.nan, "score is nan"),
        ("s", -math.inf, "score is -inf"),
        ("s", 2**53 + 1, "score is 9007199254740993"),
        ("s", "0.5", "score is '0.5', but must be a number"),
        ("y", 2, "label is 2"),
        ("y", "fraud", "label is 'fraud'"),
        ("w", -1, "weight is -1"),
        ("w", None, "weight is NULL"),
        ("w", math.inf, "weight is inf"),
    ],
)
def test_bad_input_has_one_message_in_every_form(run, column, value, message):
    frame = pl.DataFrame({"y": [1], "s": [0.5], "w": [2], "g": [1]} | {column: [value]})
    for name, own in OWN.items():
        with pytest.raises((sqlroc.SqlrocError, duckdb.Error), match=f"sqlroc: {message}"):
            run(frame, name, own, weight="w")


@every_form
def test_bad_arguments(run):
    for name, own, message in [
        ("confusion_at", {}, r"1.5 is outside \[0, 1\]"),
        ("confusion_at", {"threshold": math.nan}, "threshold is nan"),
        ("min_cost_cutoff", {"cost_fp": 1, "cost_fn": math.inf}, "cost_fn is inf"),
        ("auc", {"lower_is_positive": None}, "lower_is_positive is NULL"),
    ]:
        with pytest.raises((sqlroc.SqlrocError, duckdb.Error), match=message):
            run(FRAME.with_columns(s=1.5), name, own)


@every_form
@pytest.mark.parametrize(
    ("labels", "scores"),
    [
        ([" Yes", "no", "1", None], pl.Series([0.7, 0.7, 0.2, 0.1], dtype=pl.Float32)),
        ([1.0, 0.0, 1.0, None], [Decimal("0.7"), Decimal("0.7"), Decimal("0.2"), Decimal("0.1")]),
        ([1, 0, 1, None], [True, True, False, False]),
    ],
)
def test_types_of_labels_and_scores(run, labels, scores):
    frame = pl.DataFrame({"y": labels, "s": scores, "g": 1})
    assert run(frame, "auc", {})["found"].item() == 0.25
    cells = run(frame, "confusion_at", {"threshold": 0.7}).unnest("found")
    assert cells.select("tp", "fp", "fn", "tn", "n_missing").row(0) == (1, 1, 1, 0, 1)


@pytest.mark.parametrize("form", FORMS[:2])
def test_a_volatile_argument_is_drawn_once_a_row(request, form):
    sometimes = "CASE WHEN random() < 0.5 THEN s END"
    query = f"""SELECT
        confusion_at(y, random()) AS by_score,
        confusion_at((random() < 0.5)::INT, {sometimes}, weight := w + 1) AS by_both,
        roc_points(random() < 0.5, random())[-1] AS last, roc_points(y, {sometimes}) AS curve FROM t"""
    found = sql(request.getfixturevalue(form), FRAME, query).row(0, named=True)
    assert (found["by_score"]["tp"] + found["by_score"]["fn"], found["by_score"]["n"]) == (FRAME["y"].sum(), 400)
    assert found["by_both"]["n"] + found["by_both"]["n_missing"] == FRAME["w"].sum() + 400
    assert [found["last"]["tp"] + found["last"]["fp"], found["last"]["fn"], found["last"]["tn"]] == [400, 0, 0]
    assert (np.diff([point["threshold"] for point in found["curve"]]) < 0).all()


@every_form
def test_long_lists(run):
    frame = predictions(n=250_000).with_columns(s="b", w=pl.col("amount") / 7, g=0)
    for options in {}, {"weight": "w"}:
        wanted = answers("auc", frame, options)[0,]["auc"], answers("youden_cutoff", frame, options)[0,]["threshold"]
        assert tuple(run(frame, name, {}, **options)["found"].item() for name in ("auc", "youden_cutoff")) == close(
            wanted
        )


@pytest.mark.parametrize("name", OWN)
def test_expressions_work_in_every_context(name):
    frame = FRAME.with_columns(day=pl.date(2026, "fold", 3)).sort("day")
    value = getattr(expr, name)(pl.col("y"), "s", **OWN[name], weight="w")
    wanted = pl.concat(rows.select(value) for rows in frame.partition_by("day"))
    for found in [
        frame.group_by("day", maintain_order=True).agg(value),
        frame.lazy().group_by("day").agg(value).sort("day").collect(engine="streaming"),
        frame.group_by_dynamic("day", every="1mo").agg(value),
        frame.select("day", value.over("day")).unique("day", maintain_order=True),
    ]:
        assert_same(found.select(name), wanted)
    assert frame.clear().select(value).item() is None
    assert frame.lazy().select(value).collect_schema() == wanted.schema


def test_an_expression_takes_constants_but_no_columns_of_other_lengths():
    frame = pl.DataFrame({"y": [1, 0, 1], "s": [0.9, 0.6, 0.2]})
    assert frame.select(expr.confusion_at("y", "s", weight=pl.lit(2))).unnest("confusion_at")["n"].item() == 6
    assert frame.select(expr.auc("y", pl.col("s").mean())).item() == 0.5
    with pytest.raises(sqlroc.SqlrocError, match="label has 3 and score has 2"):
        frame.select(expr.auc("y", pl.col("s").head(2)))


@every_form
def test_a_wholly_reversed_score_has_an_auc_of_exactly_0_under_fractional_weights(run):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"g": np.arange(2000) % 40, "s": rng.random(2000), "w": rng.random(2000)})
    assert run(frame.with_columns(y=pl.col("s") < 0.5), "auc", {}, weight="w")["found"].to_list() == [0] * 40
