"""sqlroc.metrics, against scikit-learn and SciPy, and inside scikit-learn's model selection."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sklearn
from scipy.stats import ks_2samp
from sklearn import metrics as theirs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

import sqlroc
from sqlroc import SqlrocError, metrics

RANDOM = np.random.default_rng(0)
Y = RANDOM.integers(0, 2, 200)
P = (0.3 * Y + 0.7 * RANDOM.random(200)).round(2)
W = RANDOM.integers(0, 4, 200)
OWN = {"min_cost_cutoff": (1, 5), "confusion_at": (0.5,)}
each_container = pytest.mark.parametrize("container", [list, np.array, pd.Series, pl.Series, pa.array])


@pytest.mark.parametrize("weights", [None, W])
@pytest.mark.parametrize("sign", [1, -1])
def test_answers(weights, sign):
    y, p = (np.repeat(each, 1 if weights is None else weights) for each in (Y, P))
    fpr, tpr, thresholds = theirs.roc_curve(y, p, drop_intermediate=False)
    costs = [((p >= each) & (y == 0)).sum() + 5 * ((p < each) & (y == 1)).sum() for each in thresholds]
    wanted = {
        "auc": theirs.roc_auc_score(y, p),
        "average_precision": theirs.average_precision_score(y, p),
        "ks_statistic": ks_2samp(p[y == 1], p[y == 0]).statistic,
        "youden_cutoff": sign * thresholds[np.argmax(tpr - fpr)],
        "min_cost_cutoff": sign * thresholds[np.argmin(costs)],
    }
    options = {"sample_weight": weights, "lower_is_positive": sign < 0}
    for name, value in wanted.items():
        found = getattr(metrics, name)(Y, sign * P, *OWN.get(name, ()), **options)
        assert type(found) is float
        assert found == pytest.approx(value, rel=1e-12), name
    cells = metrics.confusion_at(Y, sign * P, sign * 0.4, **options)
    assert [cells[name] for name in ("tn", "fp", "fn", "tp")] == list(theirs.confusion_matrix(y, p >= 0.4).flat)
    table = sqlroc.confusion_at({"y": y, "p": sign * p}, "y", "p", sign * 0.4, lower_is_positive=sign < 0)
    assert cells == pytest.approx(table.row(0, named=True))
    assert [type(each) for each in cells.values()] == [type(each) for each in table.row(0)]


@pytest.mark.parametrize("container", [list, tuple, pd.Series, pd.DataFrame, pd.array, pl.Series, pa.array])
def test_containers(container):
    found = metrics.auc(container(Y), container(P), sample_weight=container(W))
    assert found == pytest.approx(theirs.roc_auc_score(Y, P, sample_weight=W))


def test_a_missing_value_leaves_its_row_out():
    assert metrics.auc([1, 0, None, 1], pd.Series([0.9, 0.1, 0.5, np.nan])) == 1


def test_an_undefined_value_is_nan():
    assert math.isnan(metrics.auc([1, 1], [0.2, 0.3]))
    assert math.isnan(metrics.youden_cutoff([], []))
    assert math.isnan(metrics.confusion_at([1, 0], [0.2, 0.3])["precision"])
    assert math.isnan(metrics.confusion_at([], [])["recall"])


@pytest.mark.parametrize(
    ("y", "p", "message"),
    [
        ([1, 0], [0.5], "differ in length"),
        ([1, -1], [0.5, 0.2], "label is -1"),
        ([1, 0], [np.nan, 0.2], "score is nan"),
        ([1, 0], np.eye(2), r"p\[:, 1\]"),
        ([1, 0], [3, 0], "default threshold"),
        ("y", "p", "must be an array"),
    ],
)
def test_errors(y, p, message):
    with pytest.raises(SqlrocError, match=message) as caught:
        metrics.confusion_at(y, p)
    assert "python_udf" not in str(caught.value)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.thorough)])
def test_as_a_pickled_scorer_with_weights(jobs):
    def scores(metric):
        scorer = theirs.make_scorer(metric, response_method="predict_proba").set_score_request(sample_weight=True)
        model = LogisticRegression().set_fit_request(sample_weight=False)
        scorer = pickle.loads(pickle.dumps(scorer))
        return cross_val_score(model, P[:, None], Y, scoring=scorer, params={"sample_weight": W}, n_jobs=jobs)

    with sklearn.config_context(enable_metadata_routing=True):
        assert scores(metrics.auc) == pytest.approx(scores(theirs.roc_auc_score))


@each_container
@pytest.mark.parametrize("name", sorted(set(metrics.__all__) & set(sqlroc.__all__)))
def test_the_table_functions_point_here(name, container):
    with pytest.raises(SqlrocError, match=rf"sqlroc\.metrics\.{name}\("):
        getattr(sqlroc, name)(container(Y), container(P), *OWN.get(name, ()))


def test_a_function_that_is_no_metric_points_to_a_mapping():
    with pytest.raises(SqlrocError, match=r'For arrays, give them names: \{"y": y'):
        sqlroc.auc_ci(y_true=Y, y_score=P)
