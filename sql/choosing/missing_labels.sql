-- Whether the share of rows that have a label depends on the score, as where only flagged rows are reviewed. The
-- labelled rows are then no fair sample. docs/uncertainty.md describes the test.

-- The likelihood-ratio statistic for "side a is labelled more than 1.05 times as often as side b", or 0. That margin
-- lets a slight dependence pass, however many rows show it.
CREATE OR REPLACE MACRO sqlroc_label_lead(labelled_a, hidden_a, labelled_b, hidden_b) AS
list_transform(
    [(labelled_a + labelled_b) / (1.05 * (labelled_a + hidden_a) + labelled_b + hidden_b)],
    lambda sqlroc_share_b: sqlroc_deviance(hidden_a, labelled_a + hidden_a, 1.05 * sqlroc_share_b)
        + sqlroc_deviance(labelled_b, labelled_b + hidden_b, 1 - sqlroc_share_b)
)[1];

-- Replaceable: takes rows that keep their score without a label, and gives at least those of the groups in which a
-- scored row has none.
-- Columns: those of scored_rows.
CREATE OR REPLACE MACRO sqlroc_partly_labelled(scored_rows) AS TABLE
WITH lacking AS (SELECT DISTINCT grp FROM query_table(scored_rows) WHERE is_pos IS NULL AND score IS NOT NULL)
SELECT r.* FROM query_table(scored_rows) AS r JOIN lacking AS l ON r.grp IS NOT DISTINCT FROM l.grp;

-- A row for each group whose labels plainly depend on the score: the `cut` that shows it best, and the labelled share
-- of the rows that it flags and of those that it passes.
CREATE OR REPLACE MACRO sqlroc_label_gaps(scored_rows) AS TABLE
WITH label_rows AS (
    SELECT grp, score, is_pos, weight, sqlroc_blind_bin(score, sqlroc_splitter(10)) AS score_bin
    FROM sqlroc_partly_labelled(scored_rows)
    WHERE score IS NOT NULL
),
label_bins AS (
    SELECT
        grp, min(score) AS cut, max(weight) AS heaviest,
        sum(CASE WHEN is_pos IS NULL THEN 0 ELSE sqlroc_double(weight) END) AS labelled,
        sum(CASE WHEN is_pos IS NULL THEN sqlroc_double(weight) ELSE 0 END) AS hidden
    FROM label_rows
    GROUP BY grp, score_bin
),
label_units AS (
    -- A unit is the weight of one observation. A side may lack heavy rows by chance, so it is the group's heaviest.
    SELECT
        b.*, CASE WHEN given.weight_kind = 'frequency' THEN 1 ELSE max(heaviest) OVER (PARTITION BY grp) END AS unit
    FROM label_bins AS b CROSS JOIN sqlroc_given AS given
),
label_sides AS (
    SELECT
        grp, cut,
        sum(labelled / unit) OVER flagged AS labelled_flagged, sum(hidden / unit) OVER flagged AS hidden_flagged,
        sum(labelled / unit) OVER passed AS labelled_passed, sum(hidden / unit) OVER passed AS hidden_passed
    FROM label_units
    WINDOW flagged AS (PARTITION BY grp ORDER BY cut DESC ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW),
        passed AS (PARTITION BY grp ORDER BY cut DESC ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
),
label_tests AS (
    SELECT
        grp, cut, sqlroc_share(labelled_flagged, hidden_flagged) AS share_flagged,
        sqlroc_share(labelled_passed, hidden_passed) AS share_passed,
        sqlroc_label_lead(labelled_flagged, hidden_flagged, labelled_passed, hidden_passed)
        + sqlroc_label_lead(labelled_passed, hidden_passed, labelled_flagged, hidden_flagged) AS evidence
    FROM label_sides
    WHERE labelled_passed IS NOT NULL
)
-- Chance seldom reaches 25, five standard errors squared, though every cut is tried.
SELECT grp, cut, share_flagged, share_passed
FROM label_tests
WHERE evidence > 25
QUALIFY row_number() OVER (PARTITION BY grp ORDER BY evidence DESC, cut DESC) = 1;

-- How many of 1,000 rows a share is, as text.
CREATE OR REPLACE MACRO sqlroc_per_thousand(share) AS CAST(CAST(round(1000 * share) AS BIGINT) AS VARCHAR);

-- A result that speaks of new rows, or an error if the labels of any group depend on the score.
CREATE OR REPLACE MACRO sqlroc_if_fairly_labelled(picks, scored_rows) AS TABLE
WITH first_gap AS (
    SELECT
        min(
            sqlroc_per_thousand(share_flagged) || ' in 1000 rows have a label on the flagged side of '
            || sqlroc_show(sqlroc_turn(cut, given.lower_is_positive)) || ', and ' || sqlroc_per_thousand(share_passed)
        ) AS gap
    FROM sqlroc_label_gaps(scored_rows) CROSS JOIN sqlroc_given AS given
)
SELECT p.*
FROM query_table(picks) AS p CROSS JOIN first_gap
WHERE CASE
    WHEN gap IS NULL THEN true
    ELSE sqlroc_fail(
        'no guarantee or expected figure can be given, because the labels depend on the score: '
        || gap || ' in 1000 on the other. '
        || 'Pass only rows that were picked for labelling at random, whatever their score. Or choose without confidence, '
        || 'and judge the threshold with estimate_performance.')
END;

-- For the command line: each group's labelled share and, where the test finds a dependence, the columns of its gap.
CREATE OR REPLACE MACRO sqlroc_label_dependence(
    source, label, score, weight_kind := NULL, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_given(weight_kind, lower_is_positive) AS (SELECT CAST(weight_kind AS VARCHAR), lower_is_positive),
sqlroc_rows AS (FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)),
sqlroc_scored_rows AS (FROM sqlroc_with_unlabelled('sqlroc_rows')),
sqlroc_shares AS (
    SELECT grp, sqlroc_share(sqlroc_total(pos + neg), sqlroc_total(missing)) AS labelled_share
    FROM sqlroc_scored_rows AS r
    WHERE r.score IS NOT NULL
    GROUP BY grp
),
sqlroc_result AS (
    SELECT
        s.grp, 0 AS place, sqlroc_turn(cut, given.lower_is_positive) AS threshold, labelled_share,
        share_flagged AS labelled_share_flagged, share_passed AS labelled_share_passed
    FROM sqlroc_shares AS s
    LEFT JOIN sqlroc_label_gaps('sqlroc_scored_rows') AS g ON s.grp IS NOT DISTINCT FROM g.grp
    CROSS JOIN sqlroc_given AS given
)
FROM sqlroc_output('sqlroc_result', group_by);
