"""Named labels in a query that cannot see the rows while it is written."""

from unicodedata import normalize

from sqlroc.catalog.quoting import Sql, literal, macro_call
from sqlroc.connections.sessions import session
from sqlroc.data.labels import Labels, label_texts, unless_weightless
from sqlroc.errors import SqlrocError


def label_of(table: Sql, column: Sql, weight: Sql | None, positive: Labels | None, negative: Labels | None) -> Sql:
    """As labels.label_expression, but the query itself looks at the labels, each time that it runs."""
    if positive is None:
        if negative is not None:
            raise SqlrocError("negative= (--negative) needs positive= (--positive) as well.")
        return column
    column = unless_weightless(column, weight)
    with session(None) as con:
        texts = [label_texts(con, positive), label_texts(con, negative)]
    # Not every engine can compose accents.
    texts = [list(dict.fromkeys(normalize(form, text) for text in each for form in ("NFC", "NFD"))) for each in texts]
    column = _folded(column, "".join([*texts[0], *texts[1]]))
    positives, negatives = map(literal, texts)
    text = f"sqlroc_label_text({column})"
    checks, truth = (
        f"sqlroc_check_positive_occurs(text, {positives})",
        f"label_among({column}, {positives}, {negatives})",
    )
    if negative is None:
        checks += f" AND sqlroc_check_one_other(text, {positives}) AND sqlroc_check_no_nan(text)"
        truth = f"list_contains({positives}, {text})"
    return Sql(f"CASE WHEN (SELECT {checks} FROM (SELECT {text} AS text FROM {table}) AS labels) THEN {truth} END")


def _folded(column: Sql, letters: str) -> Sql:
    """The column with these letters in lower case. Under the C collation, PostgreSQL's lower() knows only ASCII."""
    pairs = {
        upper: each for each in letters if not each.isascii() and len(upper := each.upper()) == 1 and upper != each
    }
    if not pairs:
        return column
    return macro_call("translate", [Sql(f"CAST({column} AS VARCHAR)"), "".join(pairs), "".join(pairs.values())], {})
