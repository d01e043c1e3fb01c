-- DuckDB keeps its own types, and needs only the tools of distributions.sql.

CREATE OR REPLACE MACRO sqlroc_let(variable, value, body) AS list_transform([value], lambda variable: body)[1];

CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
list_sum(list_transform(generate_series(first, last), lambda sqlroc_k: term));
