"""Progress on the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from explainee.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error. It appears after a moment, so that a quick refusal stands alone."""
    # A log file keeps every update, so it gets few.
    pause = 0.1 if sys.stderr.isatty() else 10
    layout = "{percentage:3.0f}% {bar:20} {elapsed} {desc}"
    with tqdm(total=100, delay=2, leave=False, miniters=0, mininterval=pause, bar_format=layout) as bar:

        def report(share: float, activity: str) -> None:
            bar.set_description_str(activity, refresh=False)
            bar.update(share * 100 - bar.n)

        yield report
