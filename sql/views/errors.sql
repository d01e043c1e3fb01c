SELECT {row_columns}, error_type, margin
FROM misclassified('{judged}', {label}, {score}{options})
