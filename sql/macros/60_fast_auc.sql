-- A fast plan for auc. Where most scores differ, grouping by score merges nothing and costs more
-- than the sort. Ranks need no grouping: a positive's rank counts the rows that it beats.

-- For rows of weight 1.
CREATE OR REPLACE MACRO sqlroc_wins_by_rank(input_rows) AS TABLE
WITH class_sizes AS MATERIALIZED (
    SELECT grp, sqlroc_total(pos) AS n_pos, sqlroc_total(neg) AS n_neg, sqlroc_total(missing) AS n_missing
    FROM query_table(input_rows)
    GROUP BY grp
),
ranked_rows AS (
    SELECT grp, is_pos, rank() OVER up AS first_place, cume_dist() OVER up AS share_up_to
    FROM query_table(input_rows)
    WHERE is_pos IS NOT NULL
    WINDOW up AS (PARTITION BY grp ORDER BY score ASC)
),
rank_sums AS (
    -- The first and last place of a row's tie add up to twice its mean rank.
    SELECT r.grp, sum(first_place + CAST(share_up_to * (n_pos + n_neg) AS BIGINT)) AS twice_ranks
    FROM ranked_rows AS r
    JOIN class_sizes AS c ON r.grp IS NOT DISTINCT FROM c.grp
    WHERE is_pos
    GROUP BY r.grp
)
SELECT c.grp, twice_ranks - sqlroc_wide(n_pos) * (n_pos + 1) AS twice_wins, n_pos, n_neg, n_missing
FROM class_sizes AS c
LEFT JOIN rank_sums AS r ON r.grp IS NOT DISTINCT FROM c.grp;

-- The area under the ROC curve: the chance that a positive outranks a negative, a tie counting half.
CREATE OR REPLACE MACRO auc(
    source, label, score, group_by := [], weight := 1, lower_is_positive := false
) AS TABLE
WITH sqlroc_rows AS MATERIALIZED (
    FROM sqlroc_input(source, label, score, group_by, weight, lower_is_positive)
),
sqlroc_plan AS MATERIALIZED (
    SELECT NOT mostly_tied AND (SELECT bool_and(r.pos + r.neg + r.missing = 1) FROM sqlroc_rows AS r) AS use_ranks
    FROM sqlroc_ties('sqlroc_rows')
),
sqlroc_to_rank AS NOT MATERIALIZED (FROM sqlroc_rows WHERE (SELECT use_ranks FROM sqlroc_plan)),
sqlroc_to_sweep AS (FROM sqlroc_rows WHERE (SELECT NOT use_ranks FROM sqlroc_plan)),
sqlroc_points AS (FROM sqlroc_sweep('sqlroc_to_sweep')),
sqlroc_pairs AS (FROM sqlroc_wins_by_rank('sqlroc_to_rank') UNION ALL FROM sqlroc_wins('sqlroc_points')),
sqlroc_result AS (FROM sqlroc_auc_result('sqlroc_pairs'))
FROM sqlroc_output('sqlroc_result', group_by);
