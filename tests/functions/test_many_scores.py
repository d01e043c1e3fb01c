"""A list of scores, with one label or a label for each, gives what a call for each score gives."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sqlroc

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
