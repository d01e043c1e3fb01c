"""More than two classes."""

from itertools import permutations

import numpy as np
from sklearn import metrics

from oracles.base import oracle, ratio

PAIR = {"actual": "kind", "predicted": "guess"}


def cross_table(rows, actual, predicted):
    actual, predicted = rows.columns[actual], rows.columns[predicted]
    known = np.not_equal(actual, None) & np.not_equal(predicted, None)
    classes = sorted({*actual[known], *predicted[known]})
    cells = [[rows.weight @ ((actual == a) & (predicted == b)) for b in classes] for a in classes]
    return classes, np.array(cells), rows.weight @ ~known


@oracle(PAIR)
def confusion_matrix(rows, actual, predicted):
    classes, cells, n_missing = cross_table(rows, actual, predicted)
    return {
        "actual": np.repeat(classes, len(classes)), "predicted": classes * len(classes), "n": cells.ravel(),
        "share_of_actual": ratio(cells, cells.sum(axis=1, keepdims=True)).ravel(), "n_missing": n_missing,
    }  # fmt: skip


@oracle(PAIR)
def class_report(rows, actual, predicted):
    classes, cells, n_missing = cross_table(rows, actual, predicted)
    hits, support, guessed = np.diag(cells), cells.sum(axis=1), cells.sum(axis=0)
    accuracy = hits.sum() / cells.sum()

    def with_averages(rate):
        defined = ~np.isnan(rate)
        return [*rate, rate[defined].mean(), ratio(rate[defined] @ support[defined], support[defined].sum()), accuracy]

    return {
        "class": classes + [None] * 3, "average": [None] * len(classes) + ["macro", "weighted", "micro"],
        "support": [*support, *[cells.sum()] * 3], "precision": with_averages(ratio(hits, guessed)),
        "recall": with_averages(ratio(hits, support)), "f1": with_averages(ratio(2 * hits, support + guessed)),
        "accuracy": [*(1 - (support + guessed - 2 * hits) / cells.sum()), *[accuracy] * 3], "n_missing": n_missing,
    }  # fmt: skip


@oracle({"label": "kind", "scores": ["s", "b", "amount"], "classes": ["cat", "dog", "eel"]})
def multiclass_auc(rows, scores, classes):
    known = np.not_equal(rows.columns["kind"], None) & ~np.isnan(sum(rows.columns[name] for name in scores))
    kept = rows.where(known)
    label, w = kept.columns["kind"], kept.weight
    sizes = {"n": w.sum(), "n_missing": rows.weight @ ~known}
    present = sorted(set(label))
    if len(present) < 2:
        return dict.fromkeys(["macro", "weighted", "hand_till"]) | sizes

    def area(own, among):
        score = rows.turn(kept.columns[scores[classes.index(own)]])
        return metrics.roc_auc_score(label[among] == own, score[among], sample_weight=w[among])

    against_rest = [area(each, w > 0) for each in present]
    return sizes | {
        "macro": np.mean(against_rest),
        "weighted": np.average(against_rest, weights=[w @ (label == each) for each in present]),
        "hand_till": np.mean([area(a, (label == a) | (label == b)) for a, b in permutations(present, 2)]),
    }
