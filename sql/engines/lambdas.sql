-- The tools of base/distributions.sql, on Spark and Trino.

CREATE OR REPLACE MACRO sqlroc_let(variable, value, body) AS
native.element_at(list_transform([value], lambda variable: body), 1);

CREATE OR REPLACE MACRO sqlroc_series(first, last, term) AS
native.reduce(
    generate_series(first, last), 0e0, lambda sqlroc_sum, sqlroc_k: sqlroc_sum + term, lambda sqlroc_sum: sqlroc_sum
);

-- A loop, since Spark gives up on names nested as deeply as four rounds would be.
CREATE OR REPLACE MACRO sqlroc_four_rounds(guess, improved) AS
native.reduce(
    generate_series(1, 4), guess, lambda sqlroc_guess, sqlroc_round: improved, lambda sqlroc_guess: sqlroc_guess
);
