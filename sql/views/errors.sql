SELECT {row_columns}, error_type, margin
FROM misclassified(
    'sqlroc_judged', {label}, {score}, threshold := {threshold_or_half}, lower_is_positive := {lower_is_positive}
)
