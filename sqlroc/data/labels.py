"""`positive=` and `negative=`: turns a column of any labels into true and false."""

import re
from collections.abc import Iterable

from duckdb import DuckDBPyConnection as Connection

from sqlroc.catalog.names import listed, listing
from sqlroc.catalog.quoting import Sql, literal, macro_call
from sqlroc.errors import SqlrocError, wrong_kind

Label = str | int | float | bool
Labels = Label | Iterable[Label]

MOST_LISTED = 20
NUMBER_TYPE = r"[A-Z]*INT|FLOAT|DOUBLE|DECIMAL"
_TRUTHS = [["true", "yes", "1"], ["false", "no", "0"]]


def label_texts(con: Connection, labels: Labels | None) -> list[str]:
    """The labels as sqlroc_label_text compares them."""
    if callable(labels):
        raise wrong_kind("positive or negative", labels, "a label or a list of labels")
    calls = ", ".join(f"sqlroc_label_text({literal(label)})" for label in listed(labels))
    return list(con.execute(f"SELECT {calls}").fetchall()[0]) if calls else []


def unless_weightless(label: Sql, weight: Sql | None) -> Sql:
    """A row of weight 0 is no row, so its label does not count as seen."""
    return (
        label if weight is None else Sql(f"CASE WHEN TRY_CAST({weight} AS DOUBLE) IS DISTINCT FROM 0 THEN {label} END")
    )


def label_expression(
    con: Connection, rows: str, column: Sql, weight: Sql | None, positive: Labels | None, negative: Labels | None
) -> Sql:
    """SQL for whether a row of the query `rows` is positive. It fails on any label that was not seen or listed."""
    positives, negatives = label_lists(con, rows, column, weight, positive, negative)
    return column if positives is None else label_among(column, weight, positives, negatives or [])


def label_among(column: Sql, weight: Sql | None, positives: list[str], negatives: list[str]) -> Sql:
    arguments = [unless_weightless(column, weight), positives, Sql(f"{literal(negatives)}::VARCHAR[]")]
    return macro_call("label_among", arguments, {})


def label_lists(
    con: Connection, rows: str, column: Sql, weight: Sql | None, positive: Labels | None, negative: Labels | None
) -> tuple[list[str], list[str]] | tuple[None, None]:
    """The positive and the negative labels, checked against those that occur in the query `rows`."""
    if positive is None:
        if negative is not None:
            raise SqlrocError("negative= (--negative) needs positive= (--positive) as well.")
        return None, None
    column = unless_weightless(column, weight)
    positives, negatives = label_texts(con, positive), label_texts(con, negative)
    found = con.execute(f"""
        SELECT sqlroc_label_text(sqlroc_label) AS text, min(sqlroc_label::VARCHAR), any_value(typeof(sqlroc_label))
        FROM (SELECT DISTINCT {column} AS sqlroc_label FROM ({rows})) WHERE sqlroc_label IS NOT NULL
        GROUP BY text ORDER BY text ASC LIMIT {MOST_LISTED + len(positives) + len(negatives) + 1}""").fetchall()
    seen = {text: shown for text, shown, _ in found}
    # A reader may have turned a column of yes and no into booleans or, of 1 and 0, into numbers.
    if seen and (found[0][2] == "BOOLEAN" or isinstance(positive, bool)):
        positives, negatives = _with_synonyms(positives), _with_synonyms(negatives)
    elif seen and re.match(NUMBER_TYPE, found[0][2]):
        positives, negatives = map(_as_numbers, (positives, negatives))
    others = [text for text in seen if text not in positives]
    for text in {"nan", "-nan"}.intersection(others).difference(negatives):
        con.execute("SELECT sqlroc_check_not_nan(?)", [text]).fetchall()
    named = listing(listed(positive))
    labels_seen = f"The labels are: {listing(list(seen.values()), MOST_LISTED)}."
    if both := sorted(set(positives) & set(negatives)):
        raise SqlrocError(f"{both[0]!r} is listed as both positive and negative.")
    if seen and len(others) == len(seen):
        raise SqlrocError(f"positive is {named}, which matches no row. {labels_seen}")
    if negative is None and len(others) > 1:
        raise SqlrocError(
            f"more than one label besides {named} occurs. {labels_seen} List those that count as negative in "
            "negative= (--negative), and filter out the rest or set them to NULL."
        )
    if negative is not None and (unlisted := [seen[text] for text in others if text not in negatives]):
        raise SqlrocError(
            f"the label {unlisted[0]!r} is neither positive nor negative. {labels_seen} Add it to negative= "
            "(--negative). If it means that the outcome is not known yet, make it null. Or filter out its rows."
        )
    return positives, negatives or others


def _with_synonyms(texts: list[str]) -> list[str]:
    return [synonym for text in texts for synonym in next((words for words in _TRUTHS if text in words), [text])]


def _as_numbers(texts: list[str]) -> list[str]:
    """As a column of numbers prints them: +1 and 1.0 are 1."""
    return [re.sub(r"^\+|\.0*$", "", text).replace("\N{MINUS SIGN}", "-") for text in texts]
