from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studies.money import format_money, to_major, to_minor


@pytest.mark.parametrize(
    ("major", "minor"), [("1.2345", 123), (0.1 + 0.2, 30), (1.005, 101), (Decimal("0.995"), 100), (30, 3000)]
)
def test_a_computed_amount_becomes_whole_minor_units(major, minor):
    assert to_minor(major) == minor


@given(st.integers(0, 10**9))
def test_platforms_are_sent_exactly_two_decimals(minor):
    assert to_major(minor) == f"{minor // 100}.{minor % 100:02}"


def test_amounts_are_shown_with_their_currency():
    assert [format_money(123456, "GBP"), format_money(-5, "USD")] == ["£1,234.56", "−$0.05"]
