-- The tools of distributions.sql, on Spark and Trino.

CREATE OR REPLACE MACRO sqlroc_let(variable, value, body) AS
native.element_at(list_transform([value], lambda variable: body), 1);

CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
native.reduce(
    generate_series(first, last), 0e0, lambda sqlroc_sum, sqlroc_k: sqlroc_sum + term, lambda sqlroc_sum: sqlroc_sum
);

-- A loop, since Spark gives up on names nested as deeply as four rounds would be.
CREATE OR REPLACE MACRO sqlroc_refined_t(rough_t, level, df) AS
sqlroc_let(sqlroc_df, df, native.reduce(
    generate_series(1, 4), rough_t, lambda sqlroc_rough, sqlroc_round: sqlroc_t_round(sqlroc_rough, level, sqlroc_df),
    lambda sqlroc_rough: sqlroc_rough
));
