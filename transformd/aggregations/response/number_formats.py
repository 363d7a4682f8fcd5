"""The `format` of a number: the common part of Java's `DecimalFormat`, such as `$#,##0.00`."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_EVEN, Decimal, localcontext

from transformd.errors import Invalid

_AFFIX = r"(?:'[^']*'|[^'#0,.;])*"
_PATTERN = re.compile(
    rf"(?P<prefix>{_AFFIX})(?P<whole>[#,]*(?:0[0,]*)?)(?:\.(?P<fraction>0*#*))?(?P<suffix>{_AFFIX})"
)
_QUOTED = re.compile(r"'([^']*)'")
_LONGEST = 100


def number_format(pattern: str) -> Callable[[int | float | Decimal], str]:
    """A function that spells finite numbers."""
    parts = _PATTERN.fullmatch(pattern) if len(pattern) <= _LONGEST else None
    if parts is None or parts["whole"].endswith(",") or not (parts["whole"] or parts["fraction"]):
        raise Invalid(
            f'"{pattern[:_LONGEST]}" is not a number format; write one such as 0.00, #,##0 or 0.#%'
        )
    whole, fraction = parts["whole"], parts["fraction"] or ""
    group = len(whole.rpartition(",")[2]) if "," in whole else 0
    is_percent = "%" in _QUOTED.sub("", pattern)
    prefix, suffix = (
        _QUOTED.sub(lambda found: found[1] or "'", parts[side]) for side in ("prefix", "suffix")
    )

    def spell(value: int | float | Decimal) -> str:
        with localcontext(rounding=ROUND_HALF_EVEN, prec=1000):
            digits = f"{abs(Decimal(value)) * (100 if is_percent else 1):.{len(fraction)}f}"
        before, _, after = digits.partition(".")
        after = after.rstrip("0").ljust(fraction.count("0"), "0")
        before = before.lstrip("0").rjust(max(whole.count("0"), not after), "0")
        if group:
            before = re.sub(rf"\B(?=(\d{{{group}}})+$)", ",", before)
        return f"{'-' if value < 0 else ''}{prefix}{before}{'.' if after else ''}{after}{suffix}"

    return spell
