"""Money is a whole number of minor units (cents, pence). Decimals exist only at the edges."""

from decimal import ROUND_HALF_UP, Decimal

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def to_minor(major: Decimal | str | float) -> int:
    """Round an amount such as 1.2345 to the nearest minor unit, halves upward."""
    return int((Decimal(str(major)) * 100).to_integral_value(ROUND_HALF_UP))


def to_major(minor: int) -> str:
    """Write 150 as "1.50", the form that both platforms read."""
    return str(Decimal(minor).scaleb(-2))


def format_money(minor: int, currency: str) -> str:
    return f"{'−' if minor < 0 else ''}{SYMBOLS[currency]}{Decimal(abs(minor)).scaleb(-2):,}"


def divide_up(amount: int, divisor: int) -> int:
    return -(-amount // divisor)
