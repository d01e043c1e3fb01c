-- The tools of distributions.sql, on Spark and Trino.

CREATE OR REPLACE MACRO sqlroc_let(variable, value, body) AS
native.element_at(list_transform([value], lambda variable: body), 1);

CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
native.reduce(
    generate_series(first, last), 0e0, lambda sqlroc_sum, sqlroc_k: sqlroc_sum + term, lambda sqlroc_sum: sqlroc_sum
);
