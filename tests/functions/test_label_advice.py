import duckdb
import polars as pl
import pytest
from support import sql


@pytest.mark.parametrize(
    ("labels", "example"),
    [([-1, 1], "1"), ([-1.0, 1.0], "1.0"), (["-1", "1"], "'1'"), ([-10, 0], "-10"), ([2, 1], "2")],
)
@pytest.mark.parametrize("query", ["FROM auc('t', y, s)", "SELECT auc(y, s) FROM t"])
def test_the_example_never_makes_minus_one_positive(stored, query, labels, example):
    with pytest.raises(duckdb.Error, match=f"label = {example} in SQL.* == {example} in sqlroc.expr"):
        sql(stored, pl.DataFrame({"y": labels, "s": [0.1, 0.9]}), query)
