SELECT {groups}n, mean_score, psi, ks, n_missing, psi_noise, p_value
FROM score_stability('{rows}', {score}, '{period}', {reference}{options})
