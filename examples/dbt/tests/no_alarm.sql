-- Fails the build for any model that has an alarm in the latest period. January to March are the reference.
WITH scored AS (SELECT * FROM {{ ref('predictions') }})
SELECT *
FROM model_alarms(
    'scored', diagnosis = 'malignant', score, 'period', ['2026-01-01', '2026-02-01', '2026-03-01'],
    group_by := ['model']
)
WHERE period = (SELECT max(period) FROM scored) AND (auc_fell OR scores_moved)
