"""Draws groups of bars as SVG, each group on its own scale."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

WIDTH, LABEL, LONGEST, LINE = 640, 120, 420, 20


def write_chart(path: Path, panels: Sequence[tuple[str, str, dict[str, float]]]) -> None:
    parts, y = [], 0
    for title, unit, values in panels:
        y += LINE + 12
        better = "shorter" if unit else "longer"
        parts.append(
            f'<text x="12" y="{y}" font-weight="bold">{escape(title)} ({better} is better)</text>'
        )
        for name, value in values.items():
            y += LINE
            length = max(1, round(LONGEST * value / max(values.values())))
            colour = "#1a66c9" if name == "mcp-box" else "#a9b1bb"
            parts.append(
                f'<text x="12" y="{y}">{escape(name)}</text>'
                f'<rect x="{LABEL}" y="{y - 12}" width="{length}" height="14" fill="{colour}"/>'
                f'<text x="{LABEL + length + 6}" y="{y}">{value:,.0f} {unit}</text>'
            )
    size = f'width="{WIDTH}" height="{y + LINE}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    path.write_text("\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]))
