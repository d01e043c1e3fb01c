-- For every standalone query, where arguments were checked as it was written, and labels were not seen.

CREATE OR REPLACE MACRO sqlroc_check_weight_kind(weight_kind, weight) AS true;

-- Aggregates over the labels, as sqlroc_label_text gives them.
CREATE OR REPLACE MACRO sqlroc_check_positive_occurs(text, positives) AS
sqlroc_expect(
    coalesce(bool_or(list_contains(positives, text)), true), 'positive', sqlroc_commas(positives),
    'a label that occurs. The labels run from ' || min(text) || ' to ' || max(text) || '.'
);

CREATE OR REPLACE MACRO sqlroc_check_no_nan(text) AS
sqlroc_check_not_nan(max(CASE WHEN text = 'nan' THEN text END));

CREATE OR REPLACE MACRO sqlroc_check_same(first_label, last_label) AS
CASE
    WHEN first_label <> last_label THEN sqlroc_fail(
        'more than one label besides the positive one occurs, such as ' || first_label || ' and ' || last_label
        || '. List those that count as negative in negative= (--negative).')
    ELSE true
END;

CREATE OR REPLACE MACRO sqlroc_check_one_other(text, positives) AS
sqlroc_check_same(
    min(CASE WHEN NOT list_contains(positives, text) THEN text END),
    max(CASE WHEN NOT list_contains(positives, text) THEN text END)
);

CREATE OR REPLACE MACRO sqlroc_bytes(x) AS CAST(NULL AS INTEGER);

CREATE OR REPLACE MACRO sqlroc_either(condition, if_true, if_false) AS TABLE
SELECT * FROM query_table(CASE WHEN condition THEN if_true ELSE if_false END);

-- Bins read the rows twice, which only DuckDB can do from a copy. So every score is swept.
CREATE OR REPLACE MACRO sqlroc_refine(kept_rows, wanted, n_opened) AS TABLE SELECT * FROM sqlroc_every_point(kept_rows);

CREATE OR REPLACE MACRO sqlroc_points(input_rows, wanted, n_opened := 1) AS TABLE
SELECT * FROM sqlroc_every_point(input_rows);

CREATE OR REPLACE MACRO sqlroc_points_for_ratios(input_rows, ratios) AS TABLE SELECT * FROM sqlroc_every_point(input_rows);

CREATE OR REPLACE MACRO sqlroc_corners(input_rows) AS TABLE
WITH score_steps AS (SELECT * FROM sqlroc_score_steps(input_rows)),
all_steps AS (SELECT * FROM sqlroc_with_origin('score_steps')),
weighed_rows AS (SELECT *, 1 AS n_rows FROM sqlroc_tallies(input_rows)),
group_sizes AS (SELECT * FROM sqlroc_sizes('weighed_rows'))
SELECT
    s.*, pos AS weight, pos, neg, tp, fp, n_pos - tp AS fn, 2 * fp - neg AS twice_lost, pos_squares, neg_squares, fp_squares
FROM sqlroc_running_sums('all_steps') AS p
JOIN group_sizes AS s ON p.grp IS NOT DISTINCT FROM s.grp
WHERE pos > 0 OR point = 0;
