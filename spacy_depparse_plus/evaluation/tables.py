"""Tables of results, as Markdown that also reads well on a terminal."""

from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int | float | None


class Table(NamedTuple):
    """A table of results with a title."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def texts(self) -> list[list[str]]:
        """The header and the rows, with percentages rounded."""
        return [list(map(_text, row)) for row in (self.header, *self.rows)]

    def markdown(self, *, aligned: bool = False) -> str:
        header, *rows = [[text.replace("|", r"\|") for text in row] for row in self.texts()]
        columns = zip(header, *rows, strict=True)
        widths = [max(3, *map(len, column)) * aligned for column in columns]
        lines = [
            [first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]
            for first, *others in (header, ["-" * (width or 3) for width in widths], *rows)
        ]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def records(self) -> list[dict[str, Cell]]:
        rows = ([round(x, 4) if isinstance(x, float) else x for x in row] for row in self.rows)
        return [dict(zip(self.header, row, strict=True)) for row in rows]


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}" if 0 < abs(cell) < 0.01 else f"{cell:.2f}"
    return "" if cell is None else str(cell)
