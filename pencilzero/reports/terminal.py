"""Tables and progress in a terminal."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from pencilzero.reports.wording import Rows

# In ASCII, which every terminal and every pipe can carry.
_RULE_UNDER_HEAD = Box("    \n" * 2 + " -- \n" + "    \n" * 5, ascii=True)


def table_text(rows: Rows, names: int = 1) -> str:
    """Lay out a table whose first `names` columns are text. No cell is ever cut short."""
    table = Table(box=_RULE_UNDER_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for column, heading in enumerate(rows[0]):
        table.add_column(heading, justify="left" if column < names else "right")
    for row in rows[1:]:
        table.add_row(*row)
    width = sum(max(map(cell_len, column)) + 3 for column in zip(*rows))
    text = io.StringIO()
    Console(file=text, markup=False, emoji=False, width=width, color_system=None).print(table)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


@contextmanager
def progress(total: int, done: int = 0, title: str = "Playing") -> Iterator[Callable[[], None]]:
    """Show a bar if standard error is a terminal, and yield the function that advances it."""
    console = Console(stderr=True)
    is_hidden = not console.is_terminal
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=is_hidden) as bar:
        task = bar.add_task(title, total=total, completed=done)
        yield lambda: bar.advance(task)
