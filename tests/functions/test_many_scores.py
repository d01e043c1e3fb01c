"""A list of scores, with one label or a label for each, gives what a call for each score gives."""

import duckdb
import polars as pl
import pytest
from functions.test_contract import BASE, having, in_python, parameters
from polars.testing import assert_frame_equal
from support import assert_same

import sqlroc
from sqlroc.catalog.declarations import DECLARED
from sqlroc.running import calls, stacking

ROWS = pl.DataFrame(
    {
        "spam": [1, 0, 1, 0, 0],
        "abuse": ["no", "yes", None, "no", "yes"],
        "p_spam": [0.9, 0.2, 0.3, 0.4, 0.1],
        "p_abuse": [0.1, 0.8, 0.5, 0.2, 0.7],
    }
)
LABELS, SCORES = ["spam", "abuse"], ["p_spam", "p_abuse"]


def test_each_score_is_judged_against_its_own_label():
    expected = pl.DataFrame({"model": SCORES, "auc": [5 / 6, 1.0]})
    assert_frame_equal(sqlroc.auc(ROWS, LABELS, SCORES).select("model", "auc"), expected)


@pytest.mark.parametrize("labels", [[], ["spam"], [*LABELS, "spam"]])
def test_the_lists_must_be_equally_long(labels):
    with pytest.raises(sqlroc.SqlrocError, match=f"label lists {len(labels)} and score 2"):
        sqlroc.auc(ROWS, labels, SCORES)


def test_an_error_in_one_score_names_it():
    with pytest.raises(sqlroc.SqlrocError, match=r"for the score 'p_abuse', .*NaN"):
        sqlroc.auc_ci(ROWS.with_columns(p_abuse=float("nan")), LABELS, SCORES)
    with pytest.raises(sqlroc.SqlrocError, match="for the score 'p_abuse', positive is 1, which matches no row"):
        sqlroc.auc_ci(ROWS, LABELS, SCORES, positive=1)


def test_a_hull_is_for_one_label():
    with pytest.raises(sqlroc.SqlrocError, match="label cannot be a list"):
        sqlroc.roc_hull(ROWS, LABELS, SCORES)


MANY = BASE.with_columns(
    late=pl.when(pl.col("fold") > 0).then(~pl.col("y")),
    gaps=pl.when(pl.int_range(pl.len()) % 7 > 0).then("b"),
    narrow=pl.col("s").round(1).cast(pl.Float32),
    turned=1 - pl.col("s"),
    part=pl.Series(["z", None, "a"] * 50, dtype=pl.Enum(["z", "a"])),
    times=pl.int_range(pl.len()) % 4,
)


@pytest.fixture
def n_calls(monkeypatch):
    seen, run = [], calls.Call.run
    monkeypatch.setattr(calls.Call, "run", lambda *given: seen.append(given) or run(*given))
    return seen.__len__


@having("score", but=["apply_cutoffs", "roc_hull"])
@pytest.mark.parametrize("is_mixed", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_list_gives_what_a_call_for_each_score_gives(function, is_mixed, n_calls):
    each = {"score": ["s", "gaps"], "label": ["y", "late"]}
    shared = {}
    if is_mixed:
        each = {"score": ["s", "narrow", "turned", "gaps"], "label": ["y", "y", "y", "late"]}
        each |= {"lower_is_positive": [False, False, True, False]} if function != "judge_cutoffs" else {}
        shared = {"group_by": "part", "weight": "times"}
    each, shared = ({name: own[name] for name in own if name in parameters(function)} for own in (each, shared))
    if function == "judge_cutoffs":
        shared["cutoffs"] = pl.DataFrame(
            {"model": each["score"], "threshold": [0.7, 0.2, 0.4, 0.5][: len(each["score"])]}
        )
    together = in_python(function, MANY, **each, **shared)
    is_stacked = DECLARED[function].scores_may_be_groups and not DECLARED[function].keeps_rows
    assert (n_calls() < len(each["score"])) == is_stacked
    alone = [dict(zip(each, values, strict=True)) for values in zip(*each.values(), strict=True)]
    expected = pl.concat(
        in_python(function, MANY, **own, **shared).select(pl.lit(own["score"]).alias("model"), pl.all())
        for own in alone
    )
    assert together.schema == expected.schema
    assert_same(together, expected, check_row_order=not DECLARED[function].keeps_rows)  # Tied rows have no order.


def test_stacks_are_cut_to_size_and_take_named_labels_from_a_file(tmp_path, monkeypatch, n_calls):
    MANY.with_columns(pl.col("y", "late").replace_strict({True: "bad", False: "good"})).write_csv(tmp_path / "t.csv")
    monkeypatch.setattr(stacking, "MOST_STACKED", 2 * MANY.height)
    labels, scores = ["y", "late", "y"], ["s", "gaps", "b"]
    result = sqlroc.auc_ci(tmp_path / "t.csv", labels, scores, positive="bad")
    assert n_calls() == 2
    assert_same(result.drop("model"), pl.concat(map(sqlroc.auc_ci, [MANY] * 3, labels, scores)))


def test_an_error_names_its_score_in_a_transaction_too():
    with duckdb.connect() as con:
        con.execute("CREATE TABLE t AS SELECT true AS y, 0.5e0 AS a, 'NaN'::DOUBLE AS b; BEGIN")
        with pytest.raises(sqlroc.SqlrocError, match=r"for the score 'b', .*NaN"):
            sqlroc.auc_ci("t", "y", ["a", "b"], con=con)
