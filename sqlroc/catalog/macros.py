"""The macros of sql/, read into statements that create them."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from sqlroc.catalog.quoting import literal

# A comment that ends with this shows that sqlroc made the object, and so may replace or drop it.
MARK = "[sqlroc]"
LAYERS = ["base", "adapters", "sweep", "choosing", "variances", "functions"]
CREATE = "CREATE OR REPLACE MACRO "
OUR_MACROS = f"""SELECT DISTINCT schema_name, function_name, function_type = 'table_macro' FROM duckdb_functions()
    WHERE database_name = current_database() AND ends_with(comment, '{MARK}')"""

# A wheel holds sql/ inside the package, and a checkout beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_SQL = _PACKAGE / "sql" if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent / "sql"

_DEFINITION = re.compile(rf"^(?P<doc>(?:--.*\n)*){CREATE}(?P<name>\w+)(?P<rest>\((?s:.*?));$", re.MULTILINE)
_HEADER = re.compile(r"\((?P<parameters>.*?)\) AS(?P<table> TABLE)?\s", re.DOTALL)


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: str
    is_table: bool
    body: str
    doc: str = ""

    @property
    def is_public(self) -> bool:
        return not self.name.startswith("sqlroc_")

    @property
    def calls(self) -> set[str]:
        return set(re.findall(r"(\w+)\(", re.sub(r"--.*", "", self.body)))

    @property
    def parameter_names(self) -> list[str]:
        return [each.partition(":=")[0].strip() for each in self.parameters.split(",")]

    @property
    def required(self) -> list[str]:
        """The parameters without a default, which DuckDB takes by position."""
        return [name.strip() for name in self.parameters.split(",") if name.strip() and ":=" not in name]

    def definition(self, *, temporary: bool = False) -> str:
        kind, table = "TEMP MACRO" if temporary else "MACRO", " TABLE" * self.is_table
        return f"CREATE OR REPLACE {kind} {self.name}({self.parameters}) AS{table}\n{self.body};\n"

    def statements(self, *, temporary: bool = False) -> str:
        """The definition, and the comment that describes the macro and marks it as ours."""
        name = f"{'TABLE ' * self.is_table}{'temp.main.' * temporary}{self.name}"
        description = f"{self.doc} {MARK}" if self.is_public else _internal_comment()
        return f"{self.definition(temporary=temporary)}COMMENT ON MACRO {name} IS {literal(description)};\n"


def read_sql(*path: str) -> str:
    return _SQL.joinpath(*path).read_text(encoding="utf-8")


def parse(script: str) -> list[Macro]:
    macros = []
    for definition in _DEFINITION.finditer(script):
        header = _HEADER.match(definition["rest"])
        assert header, definition["name"]
        doc = " ".join(line.removeprefix("--").strip() for line in definition["doc"].splitlines())
        body = definition["rest"][header.end() :]
        macros.append(Macro(definition["name"], header["parameters"], bool(header["table"]), body, doc))
    return macros


def _scripts(folder: Path) -> Iterator[str]:
    for entry in sorted(folder.iterdir(), key=lambda each: each.name):
        if entry.is_dir():
            yield from _scripts(entry)
        elif entry.name.endswith(".sql"):
            yield entry.read_text(encoding="utf-8")


@cache
def all_macros() -> tuple[Macro, ...]:
    """Every macro, each after those that it calls."""
    by_name: dict[str, list[Macro]] = {}
    for layer in LAYERS:
        for script in _scripts(_SQL / layer):
            for macro in parse(script):
                by_name.setdefault(macro.name, []).append(macro)
    calls = {
        name: sorted(set().union(*(each.calls for each in forms)) & set(by_name)) for name, forms in by_name.items()
    }
    return tuple(macro for name in TopologicalSorter(calls).static_order() for macro in by_name[name])


@cache
def _internal_comment() -> str:
    """Its checksum tells the macros of one release from those of another."""
    text = "".join(macro.name + macro.parameters + macro.body for macro in all_macros())
    return f"Internal, of set {zlib.crc32(text.encode()):08x}. {MARK}"


def other_release() -> str:
    """SQL for whether the current database holds the macros of another release."""
    return f"""EXISTS (SELECT 1 FROM duckdb_functions()
    WHERE database_name = current_database() AND ends_with(comment, '{MARK}')
    GROUP BY schema_name HAVING NOT bool_or(comment = '{_internal_comment()}'))"""


@cache
def needed_by(name: str) -> frozenset[str]:
    """The macros that one of this name calls, directly or through others."""
    ours = {macro.name for macro in all_macros()}
    called = ours.intersection(call for macro in all_macros() if macro.name == name for call in macro.calls)
    return frozenset(called.union(*map(needed_by, called)))


def table_macro(name: str) -> Macro:
    return next(macro for macro in all_macros() if macro.name == name and macro.is_table)


def ownership_guard(database: str = "current_database()", schema: str = "current_schema()") -> str:
    """A statement that fails where creating the macros would replace one of the user's own."""
    ours = [f"{macro.name} {'table_macro' if macro.is_table else 'macro'}" for macro in all_macros()]
    return f"""SELECT error('sqlroc: the database has its own macro ' || string_agg(DISTINCT function_name, ', ')
    || ', which sqlroc will not replace. Rename or drop it first.') AS sqlroc_conflicts
FROM duckdb_functions()
WHERE database_name = {database} AND schema_name = {schema}
    AND NOT ends_with(coalesce(comment, ''), '{MARK}')
    AND list_contains({literal(ours)}, lower(function_name) || ' ' || function_type)
HAVING count(*) > 0;
"""


def definitions() -> str:
    """The statements that store all of the macros in the current database."""
    return "\n".join([ownership_guard(), *(macro.statements() for macro in all_macros())])


def _upgrade_guard() -> str:
    """A statement that fails where replacing the macros could break a view, which a script cannot make again."""
    return f"""SELECT error('sqlroc: the database has the macros of another release, and these need them: '
    || string_agg(DISTINCT name, ', ') || '. Upgrade it with the command sqlroc install, which carries views along.')
    AS sqlroc_dependents
FROM (
    SELECT database_name, view_name AS name, sql FROM duckdb_views()
    UNION ALL
    SELECT database_name, function_name, macro_definition FROM duckdb_functions()
    WHERE NOT internal AND NOT ends_with(coalesce(comment, ''), '{MARK}')
), ({OUR_MACROS})
WHERE database_name = current_database() AND regexp_matches(sql, '\\b' || function_name || '"?\\(', 'i')
    AND {other_release()}
HAVING count(*) > 0;
"""


def script() -> str:
    """The same as one transaction, because some clients carry on after a guard's error."""
    return f"BEGIN;\n\n{_upgrade_guard()}\n{definitions()}\nCOMMIT;"
