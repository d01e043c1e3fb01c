-- Each row's decision at its own cutoff, as a score of 0 or 1 that the threshold 0.5 decides alike.
, sqlroc_counted AS (SELECT * FROM {rows} WHERE {weight} IS DISTINCT FROM 0),
sqlroc_decisions AS (
    SELECT
        * EXCLUDE (threshold, flagged), threshold AS sqlroc_used,
        CAST(flagged <> {lower_is_positive} AS INTEGER) AS sqlroc_decision
    FROM apply_cutoffs(
        'sqlroc_counted', {score}, 'sqlroc_deployed', group_by := {cutoffs_by}, lower_is_positive := {lower_is_positive}
    )
)
