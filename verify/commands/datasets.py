"""``datasets``: what is built in."""

from dataclasses import dataclass
from typing import Any

from verify.answers import Answer, table
from verify.datasets.builtin import NAMES, SUMMARIES, named
from verify.geometry import Geometry, NotSeparable, solve


@dataclass(frozen=True)
class Catalogue(Answer):
    """The exact geometry of each built-in dataset, by name."""

    geometries: dict[str, Geometry | NotSeparable]

    def _json(self) -> dict[str, Any]:
        """``rows`` is in the form that ``--rows`` reads. Data that is not separable has depth 0."""
        listed = [
            {
                "name": name,
                "summary": SUMMARIES[name],
                "size": found.data.size,
                "dimension": found.data.dimension,
                "separable": isinstance(found, Geometry),
                "depth": found.depth if isinstance(found, Geometry) else 0,
                "rows": found.data.rows_text(),
                "credit": found.data.credit,
            }
            for name, found in self.geometries.items()
        ]
        return {"datasets": listed}

    def __str__(self) -> str:
        rows = [["name", "shape", "depth", "shows"]]
        for entry in self._json()["datasets"]:
            shape, depth = f"{entry['size']} × {entry['dimension']}", entry["depth"] or "-"
            rows.append([entry["name"], shape, str(depth), entry["summary"]])
            rows += [["", "", "", entry["credit"]]] if entry["credit"] else []
        return "\n".join(table(rows))


def built_in_datasets() -> Catalogue:
    """Solve every built-in dataset.

    >>> built_in_datasets().geometries["depth-4"].depth
    4
    """
    return Catalogue({name: solve(named(name)) for name in NAMES})
