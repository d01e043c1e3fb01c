-- Audits: samples in which a row's chance of a label depends on more than its class. A class may then have heavy rows
-- although none was drawn, and nothing in its own variance shows that. So intervals and tests allow for rows of the
-- weight `hidden`. It is 0 in all other samples, where it changes nothing.

-- Whether the rows of a class differ in weight, by more than the noise in their sums.
CREATE OR REPLACE MACRO sqlroc_weights_vary(total, squares, n_rows) AS
coalesce(sqlroc_times(squares, n_rows) > sqlroc_times(total, total) * (1 + 1e-7), false);

-- `hidden`: the typical weight of all labelled rows, where 'sampling' weights vary within a class.
CREATE OR REPLACE MACRO sqlroc_hidden(weight_kind, n_pos, pos_squares, pos_rows, n_neg, neg_squares, neg_rows) AS
CASE
    WHEN weight_kind = 'sampling'
        AND (sqlroc_weights_vary(n_pos, pos_squares, pos_rows) OR sqlroc_weights_vary(n_neg, neg_squares, neg_rows))
        THEN sqlroc_ratio(coalesce(pos_squares, 0) + coalesce(neg_squares, 0), n_pos + n_neg)
    ELSE 0e0
END;

-- The same, as an aggregate over rows.
CREATE OR REPLACE MACRO sqlroc_hidden_of_rows(weight_kind, pos, neg) AS
sqlroc_hidden(
    min(weight_kind), sqlroc_total(pos), sum(sqlroc_times(pos, pos)), sum(sign(pos)),
    sqlroc_total(neg), sum(sqlroc_times(neg, neg)), sum(sign(neg))
);

-- Adds each group's `hidden` to `figures`. Only 'sampling' weights take a second look at the rows.
CREATE OR REPLACE MACRO sqlroc_with_hidden(figures, input_rows, weight_kind) AS TABLE
WITH hidden_weights AS (
    SELECT grp, sqlroc_hidden_of_rows('sampling', pos, neg) AS hidden FROM query_table(input_rows) GROUP BY grp
),
if_sampling AS (
    SELECT f.*, hidden FROM query_table(figures) AS f JOIN hidden_weights AS h ON f.grp IS NOT DISTINCT FROM h.grp
),
if_other AS (SELECT *, 0e0 AS hidden FROM query_table(figures))
FROM sqlroc_either(CAST(weight_kind AS VARCHAR) IS NOT DISTINCT FROM 'sampling', 'if_sampling', 'if_other');

-- The size of a class with one hidden row among its own, if that is less.
CREATE OR REPLACE MACRO sqlroc_audited_size(total, size, hidden) AS
CASE
    WHEN hidden > 0 AND size > 0
        THEN least(size, sqlroc_kish(total + hidden, sqlroc_times(total, total) / size + hidden * hidden))
    ELSE size
END;

-- The share of a class that one hidden row would be.
CREATE OR REPLACE MACRO sqlroc_hidden_share(total, hidden) AS coalesce(sqlroc_share(hidden, total), 0);

-- What a hidden row of the smaller class adds to the variance of an AUC, or of a difference of two. Its placement is
-- taken to lie 1/3 from the mean.
CREATE OR REPLACE MACRO sqlroc_hidden_variance(n_pos, n_neg, hidden) AS
power(sqlroc_hidden_share(least(n_pos, n_neg), hidden) / 3, 2);

-- sqlroc_unit with two hidden rows. With one, an interval would reach two such rows beyond many light ones, and a
-- sample lacks those too often.
CREATE OR REPLACE MACRO sqlroc_audited_unit(total, squares, unseen, hidden) AS
sqlroc_unit(total + hidden, squares + hidden * hidden, greatest(unseen, hidden));
