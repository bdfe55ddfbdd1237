"""Draws each ratio beside its target, on a logarithmic scale."""
import math
from xml.sax.saxutils import escape

LINE = 24
TOP = 44


def x_of(ratio):
    return round(640 + 60 * math.log2(min(max(ratio, 1 / 8), 16)))


def svg(rows):
    rows = [row for row in rows if row.target]
    bottom = TOP + LINE * len(rows)
    parts = [f'<rect width="940" height="{bottom + 30}" fill="white"/>',
             '<text x="10" y="24" font-weight="bold">Orrery\'s time over its peer\'s. Left is faster; the black mark is the target.</text>']
    for ratio in [0.125, 0.25, 0.5, 1, 2, 4, 8, 16]:
        parts.append(f'<path d="M{x_of(ratio)} {TOP}V{bottom}" stroke="{"#555" if ratio == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x_of(ratio)}" y="{bottom + 18}" text-anchor="middle">{ratio}</text>')
    for index, row in enumerate(rows):
        ratio, y = row.ours / row.theirs, TOP + LINE * index + LINE // 2
        label = f"{row.measure.removesuffix(', ms')}, against {row.peer}".replace("`", "")
        colour = "#2b7bba" if ratio <= row.target else "#d95f02"
        parts.append(f'<text x="10" y="{y + 4}">{escape(label)}</text>')
        parts.append(f'<path d="M{x_of(1)} {y}H{x_of(ratio)}" stroke="{colour}" stroke-width="14"/>')
        parts.append(f'<path d="M{x_of(row.target)} {y - 10}v20" stroke="black" stroke-width="2"/>')
        parts.append(f'<text x="930" y="{y + 4}" text-anchor="end">{ratio:.2f}</text>')
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 940 {bottom + 30}" font-family="sans-serif" font-size="13">'
    return "\n".join([start, *parts, "</svg>\n"])
