SELECT {groups}n, mean_score, psi, ks, n_missing
FROM score_stability('{rows}', {score}, '{period}', {reference}{options})
