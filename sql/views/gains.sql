SELECT {groups}bin, threshold, n, n_pos, flag_rate, gain, lift, ks, bin_lift, pos_rate
FROM gains_table('{rows}', {label}, {score}{options})
