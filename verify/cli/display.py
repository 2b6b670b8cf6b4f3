"""The program that shows progress on stderr, until its stdin closes.

It is a process of its own because one call into FLINT can hold the interpreter's lock for minutes,
which would stop a thread. Its arguments are when the work began and when to speak first, as from
``time.time``. Each line of stdin is the count done, the total and a text, between tabs.
"""

import signal
import sys
import threading
import time

_BETWEEN_LINES = 10
_BETWEEN_FRAMES = 0.2


class _Feed(threading.Thread):
    """The latest line of stdin. The thread ends with the work."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.latest = 0, 0, ""

    def run(self) -> None:
        for line in sys.stdin.buffer:
            if line.endswith(b"\n"):
                done, total, text = line[:-1].decode().split("\t")
                self.latest = int(done), int(total), text

    def outlasts(self, seconds: float) -> bool:
        self.join(max(seconds, 0))
        return self.is_alive()


def _elapsed(began: float) -> str:
    minutes, seconds = divmod(int(time.time() - began), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _lines(feed: _Feed, began: float) -> None:
    while True:
        sys.stderr.write(f"[{_elapsed(began)}] {feed.latest[2]}\n")
        if not feed.outlasts(_BETWEEN_LINES):
            return


def _live(feed: _Feed, began: float) -> None:
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    if not (console := Console(stderr=True)).is_interactive:
        _lines(feed, began)
        return
    with Live(console=console, transient=True, auto_refresh=False) as live:
        while feed.outlasts(_BETWEEN_FRAMES):
            (done, total, text), row = feed.latest, Table.grid(padding=(0, 1))
            words = Text(text)
            words.truncate(max(console.width - 30, 10), overflow="ellipsis")
            row.add_row(_elapsed(began), ProgressBar(total or None, done, width=20), words)
            live.update(row, refresh=True)


def main(began: float, first: float) -> None:
    """Show a live line on a terminal, and plain lines anywhere else."""
    for number in (signal.SIGINT, signal.SIGTERM):  # These are for the work, which then ends this.
        signal.signal(number, signal.SIG_IGN)
    (feed := _Feed()).start()
    if feed.outlasts(first - time.time()):
        try:
            (_live if sys.stderr.isatty() else _lines)(feed, began)
        except OSError:  # Nobody reads stderr any more.
            feed.join()


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
