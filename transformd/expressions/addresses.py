"""IP addresses as 128-bit numbers, in which IPv4 lies at `::ffff:a.b.c.d`."""

from ipaddress import IPv4Address, IPv6Address, ip_network

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid
from transformd.sql import Expr

LAST_ADDRESS = 2**128 - 1
_V4_FIRST = 0xFFFF << 32
_V4_LAST = _V4_FIRST + 2**32 - 1


def parse_addresses(text: str) -> tuple[int, int]:
    """The first and last address of a CIDR block, or one address twice."""
    try:
        network = ip_network(text, strict=False)
    except ValueError:
        raise Invalid(
            f'"{text[:60]}" is not an IP address; write one such as 10.0.0.1, 10.0.0.0/8 or ::1'
        ) from None
    base = _V4_FIRST if network.version == 4 else 0
    return base + int(network.network_address), base + int(network.broadcast_address)


def is_address(value: object) -> bool:
    """Whether a constant spells an address or a block."""
    try:
        return isinstance(value, str) and bool(parse_addresses(value))
    except Invalid:
        return False


def address_text(number: int) -> str:
    is_v4 = _V4_FIRST <= number <= _V4_LAST
    return str(IPv4Address(number - _V4_FIRST) if is_v4 else IPv6Address(number))


def address_between(value: Expr, first: int, last: int) -> Expr:
    """Whether an `inet` is from `first` to `last`, both included, whatever its netmask."""
    ranges: list[tuple[object, object]] = []
    if first <= last:
        ranges.append((IPv6Address(first), IPv6Address(last)))
    low, high = max(first, _V4_FIRST), min(last, _V4_LAST)
    if low <= high:
        ranges.append((address_text(low), address_text(high)))
    return sql.any_of(_host(value).between(_inet(a), _inet(b)) for a, b in ranges)


def address_among(value: Expr, numbers: list[int]) -> Expr:
    spellings = sorted({text for n in numbers for text in (address_text(n), str(IPv6Address(n)))})
    if len(numbers) > 16:
        return sql.among(_host(value), spellings, "inet")
    # Listing each netmask leaves the column bare, for its index.
    masked = [f"{a}/{bits}" for a in spellings for bits in range(129 if ":" in a else 33)]
    return sql.among(value, masked, "inet")


def _host(value: Expr) -> Expr:
    return sa.func.set_masklen(value, sql.literal(-1))


def _inet(address: object) -> Expr:
    return sql.literal(str(address), "inet")
