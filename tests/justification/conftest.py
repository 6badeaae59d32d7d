import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def loans():
    """Made-up loans. `profit` gives the outcome away, so it must never become a feature."""
    random, count = np.random.default_rng(0), 160
    income, late = random.normal(50, 10, count).round(1), random.poisson(2, count)
    job = random.choice(["clerk", "cook", "nurse"], count)
    repaid = (income - 50) / 8 - (late - 2) / 2 + (job == "nurse") + random.logistic(size=count) > 0
    return pd.DataFrame(
        {
            "Income": income,
            "late_payments": late,
            "job": job,
            "status": np.where(repaid, "repaid", "defaulted"),
            "profit": np.where(repaid, income * 2, -150).round(1),
        }
    )
