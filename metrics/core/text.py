"""How numbers are written."""

import math


def ap_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.4f}"


def signed_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{round(value, 4) + 0.0:+.4f}".replace("-", "−")


def interval_text(interval: tuple[float, float], signed: bool = False) -> str:
    if math.isnan(interval[0]):
        return "undefined"
    places = 4 if interval[1] - interval[0] < 0.005 else 3
    return " to ".join(f"{end:{'+' if signed else ''}.{places}f}".replace("-", "−") for end in interval)


def percent_text(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.1%}"


def count_text(value: float) -> str:
    """A count, or a sum of weights."""
    if math.isnan(value):
        return "undefined"
    if abs(value) < 0.01 and value:
        return f"{value:.2g}"
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def threshold_text(value: float) -> str:
    """Every digit, so that typing it back selects the same rows."""
    return repr(float(value) + 0.0).removesuffix(".0").replace("inf", "∞")


def short_thresholds(values: list[float]) -> list[str]:
    """With just enough digits to tell them apart, and an ellipsis where some are left off."""
    digits = next(d for d in range(6, 18) if len({f"{value:.{d}g}" for value in values}) >= len(set(values)))
    rounded = [float(f"{value:.{digits}g}") for value in values]
    return [
        threshold_text(short) + ("" if short == value else "…") for short, value in zip(rounded, values, strict=True)
    ]
