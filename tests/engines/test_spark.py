"""What only Spark has: collations, and plans that can be read. These run with --all."""

import re

import pytest
from standalone import FUNCTIONS, OWN, query_for
from support import predictions

import sqlroc

pytestmark = pytest.mark.xdist_group("spark")


def test_it_takes_collated_labels(spark):
    rows = "SELECT y COLLATE UTF8_LCASE AS y, s FROM VALUES ('Yes', 0.9D), ('no', 0.2D) AS t(y, s)"
    spark.session.sql(rows).createOrReplaceTempView("collated")
    assert spark.run(sqlroc.to_sql("auc", "collated", "y", "s", dialect="spark"))["auc"].item() == 1


def plan_tree(spark, query):
    """The physical plan, as nested (name, description, children)."""

    def tree(node):
        children = node.children()
        below = (
            [node.child()]
            if node.nodeName() == "ReusedExchange"
            else [children.apply(i) for i in range(children.size())]
        )
        return node.nodeName(), node.simpleString(200), [tree(child) for child in below]

    return tree(spark.session.sql(query)._jdf.queryExecution().executedPlan())


def is_large(name, description, children):
    """Whether a node of an ungrouped query can have as many rows as there are scores."""
    keys = re.search(r"keys?=\[([^]]*)", description)
    if "Aggregate" in name and not re.search(r"\b(score|position)#", keys[1] if keys else ""):
        return False
    return "FileScan" in description or any(is_large(*child) for child in children)


THINNED = {"roc_points": {"max_points": 100}}


@pytest.mark.parametrize("function", FUNCTIONS)
def test_no_window_or_shuffle_takes_all_rows_through_one_task(spark, function):
    query = query_for(spark, predictions(n=20), function, **OWN[function] | THINNED.get(function, {}))
    pending, shuffles_of_rows = [plan_tree(spark, query)], 0
    while pending:
        name, description, children = pending.pop()
        pending += children
        if name in ("Exchange", "Window") and any(is_large(*child) for child in children):
            shuffles_of_rows += 1
            spread_by = description if name == "Exchange" else description.split("], [")[-2]
            assert re.search(r"\b(score|position|place)#|_bin#", spread_by), description
    if "cutoff" in function or "max_points" in OWN[function] | THINNED.get(function, {}):
        assert shuffles_of_rows == 0
    if function == "auc":  # It needs every distinct score, so this shows that the walk finds such steps.
        assert shuffles_of_rows > 0
