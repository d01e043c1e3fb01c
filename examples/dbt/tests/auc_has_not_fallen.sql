-- Fails the build for any model whose AUC in the latest period is surely below that of the reference:
-- the whole interval of the difference is under 0.
WITH scored AS (SELECT * FROM {{ ref('predictions') }})
SELECT model, period, estimate, reference_estimate, ci_high
FROM compare_groups('scored', diagnosis = 'malignant', score, 'period', '2026-01-01', group_by := ['model'])
WHERE metric = 'auc' AND period = (SELECT max(period) FROM scored) AND ci_high < 0
