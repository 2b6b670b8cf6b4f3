"""Several charts as one SVG file that stands on its own."""

import html
import re
from collections.abc import Sequence

from verify.records.plots import Plot
from verify.records.text import printable
from verify.report.charts import chart

_HEADING = 30


def sheet(plots: Sequence[Plot], columns: int, title: str) -> str:
    """Lay the plots out in rows of ``columns``, under a title."""
    charts = [chart(plot, salt=str(index)) for index, plot in enumerate(plots)]
    sizes = [re.findall(r'viewBox="0 0 ([\d.]+) ([\d.]+)"', svg)[0] for svg in charts]
    width, height = (max(map(float, side)) for side in zip(*sizes, strict=True))
    cells = []
    for index, svg in enumerate(charts):
        row, column = divmod(index, columns)
        place = f'x="{column * width}" y="{_HEADING + row * height}"'
        size = f'width="{width}" height="{height}"'
        cells.append(re.sub(r'width="[^"]*" height="[^"]*"', f"{place} {size}", svg, count=1))
    box = f"0 0 {columns * width} {_HEADING + -(-len(charts) // columns) * height}"
    heading = html.escape(printable(title))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" stroke-linejoin="round">\n'
        f'<title>{heading}</title><rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="12" y="21" font-family="sans-serif" font-size="15">{heading}</text>\n'
        f"{''.join(cells)}</svg>\n"
    )
