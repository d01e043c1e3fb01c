"""The passes that rewrite a query for an engine."""

import pytest

import sqlroc
from sqlroc.engines.dialects import DIALECTS
from sqlroc.engines.translation import SHARED_PASSES


def test_every_pass_shows_its_sql_before_and_after():
    passes = {*SHARED_PASSES, *(each for dialect in DIALECTS.values() for each in dialect.passes)}
    assert not [each.__name__ for each in passes if f"Chain.show({each.__name__}," not in (each.__doc__ or "")]


def test_postgres_compares_scores_in_the_scan():
    """The pass would silently do nothing if its mark were lost on the way from the stand-in."""
    assert "_again AS" in sqlroc.to_sql("youden_cutoff", "t", "y", "s", dialect="postgres")


@pytest.mark.parametrize(("group_by", "is_sent"), [([], True), (["g"], False)])
def test_spark_sends_totals_to_every_task_only_without_groups(group_by, is_sent):
    query = sqlroc.to_sql("auc_ci", "t", "y", "s", cluster="c", group_by=group_by, dialect="spark")
    assert any("BROADCAST" in line and "_offsets" in line for line in query.splitlines()) == is_sent
