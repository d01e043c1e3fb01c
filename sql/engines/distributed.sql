-- For engines that compute a step anew at each use. Sums of weights differ in their last digits from one use to the
-- next, and so may the verdict on a bin.

-- All rows are totalled again, those of an opened bin by their score. So each counts once, whichever bins were opened.
CREATE OR REPLACE MACRO sqlroc_open(binned_rows, verdicts) AS TABLE
WITH open_bins AS (SELECT grp, bin FROM query_table(verdicts) WHERE is_wanted AND score < high),
split_rows AS (
    SELECT r.* REPLACE (CASE WHEN b.bin IS NULL THEN score_bin ELSE score END AS score_bin)
    FROM query_table(binned_rows) AS r
    LEFT JOIN open_bins AS b ON r.score_bin = b.bin AND r.grp IS NOT DISTINCT FROM b.grp
),
split_steps AS (FROM sqlroc_bin_steps('split_rows'))
FROM sqlroc_counts('split_steps');
