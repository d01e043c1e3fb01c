"""Chooses fraud cutoffs on one month of generated card payments, and applies them to the next."""

import polars as pl
from payments import month_of_payments

import sqlroc

REVIEW_COST = 4
REVIEWS_PER_CHANNEL = 1500
KEEP_ONE_IN = 20

# The analysts kept every fraud but only one honest payment in 20. A weight makes each stand for 20.
january = (
    month_of_payments(seed=1)
    .filter(pl.col("is_fraud") | (pl.int_range(pl.len()) % KEEP_ONE_IN == 0))
    .with_columns(stands_for=pl.when("is_fraud").then(1).otherwise(KEEP_ONE_IN))
)
sample = {"group_by": "channel", "weight": "stands_for"}
print(sqlroc.auc_ci(january, "is_fraud", "risk", weight_kind="downsampled", **sample))

# Every flag costs a review, whether it finds fraud or not. A miss costs the payment's amount.
costs = {"cost_fp": REVIEW_COST, "cost_tp": REVIEW_COST, "cost_fn": "amount", "max_flagged": REVIEWS_PER_CHANNEL}
cutoffs = sqlroc.min_cost_cutoff(january, "is_fraud", "risk", **costs, **sample)
print(cutoffs.select("channel", "threshold", "total_cost", "recall", "precision", reviews=pl.col("tp") + pl.col("fp")))

# Applying them needs no labels. The limit held in January; February's count will differ a little.
february = sqlroc.apply_cutoffs(month_of_payments(seed=2), "risk", cutoffs, group_by="channel")
outcome = february.group_by("channel").agg(
    reviews=pl.col("flagged").sum(),
    fraud_stopped=pl.col("amount").filter("is_fraud", "flagged").sum(),
    fraud_missed=pl.col("amount").filter("is_fraud", ~pl.col("flagged")).sum(),
)
print(outcome.sort("channel"))
