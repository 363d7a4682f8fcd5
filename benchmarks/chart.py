"""The comparison as an SVG bar chart, on a logarithmic scale."""

import math
from html import escape

_COLOURS = {
    "transformd": "#1f6feb",
    "TimescaleDB": "#d29922",
    "pg_ivm": "#8250df",
    "delete and insert": "#8b949e",
}
_LEFT, _DECADE, _DECADES, _BAR = 270, 120, 4, 11


def bars(results):
    """`results` has milliseconds by work and then by contender."""
    shapes, y = [], 50
    for work, medians in results.items():
        shown = {name: medians[name] for name in _COLOURS if name in medians}
        shapes.append(_text(_LEFT - 10, y + _BAR * len(shown) / 2 + 4, work, anchor="end"))
        for name, ms in shown.items():
            width = max(math.log10(ms) * _DECADE, 1)
            shapes.append(
                f'<rect x="{_LEFT}" y="{y}" width="{width:.0f}" height="{_BAR - 1}" fill="{_COLOURS[name]}"/>'
            )
            shapes.append(
                _text(_LEFT + width + 4, y + 9, f"{ms:,.0f}" if ms >= 10 else f"{ms:.1f}", size=10)
            )
            y += _BAR
        y += 14
    axes = []
    for decade in range(_DECADES + 1):
        x = _LEFT + decade * _DECADE
        axes.append(f'<path d="M{x} 44V{y}" stroke="#d0d7de"/>')
        axes.append(_text(x, y + 14, f"{10**decade:,} ms", anchor="middle"))
    for index, (name, colour) in enumerate(_COLOURS.items()):
        x = _LEFT + index * _DECADE
        axes += [
            f'<rect x="{x}" y="16" width="10" height="10" fill="{colour}"/>',
            _text(x + 14, 25, name),
        ]
    size = f'width="{_LEFT + _DECADES * _DECADE + 60}" height="{y + 28}"'
    body = "\n".join(['<rect width="100%" height="100%" fill="#fff"/>', *axes, *shapes])
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">\n{body}\n</svg>\n'


def _text(x, y, words, anchor="start", size=12):
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" text-anchor="{anchor}">{escape(words)}</text>'
