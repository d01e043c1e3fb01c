"""Generated card payments. Run as a script, it writes a year of them to payments.parquet."""

import numpy as np
import polars as pl


def month_of_payments(seed, n=400_000, disguise=0.0):
    """`disguise` is how much more like honest payments the online frauds look."""
    rng = np.random.default_rng(seed)
    is_online = rng.random(n) < 0.4
    is_fraud = rng.random(n) < np.where(is_online, 0.008, 0.002)
    signal = (2.6 - disguise * is_online) * is_fraud
    return pl.DataFrame(
        {
            "channel": np.where(is_online, "online", "in store"),
            "amount": rng.lognormal(3.5 + 0.8 * is_fraud, 1).round(2),
            "risk": 1 / (1 + np.exp(5 - signal - rng.normal(size=n))),
            "is_fraud": is_fraud,
        }
    )


def year_of_payments(n=100_000):
    """Online frauds learn to hide from July on, and in December new shop terminals raise all scores in store.

    December's labels have not come yet.
    """
    months = [
        month_of_payments(month, n, disguise=0.25 * max(month - 6, 0)).with_columns(
            paid_on=pl.date(2026, month, 1 + pl.int_range(n) % pl.date(2026, month, 1).dt.month_end().dt.day())
        )
        for month in range(1, 13)
    ]
    has_new_terminal = (pl.col("paid_on").dt.month() == 12) & (pl.col("channel") == "in store")
    return pl.concat(months).with_columns(
        risk=pl.when(has_new_terminal).then(2 * pl.col("risk") / (1 + pl.col("risk"))).otherwise("risk"),
        is_fraud=pl.when(pl.col("paid_on").dt.month() < 12).then("is_fraud"),
    )


if __name__ == "__main__":
    year_of_payments().write_parquet("payments.parquet")
