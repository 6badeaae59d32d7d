"""Progress on the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from explainee.progress import Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error. It appears after a moment, so that a quick refusal stands alone."""
    with tqdm(
        total=100, delay=2, leave=False, miniters=0, bar_format="{percentage:3.0f}% {bar:20} {elapsed} {desc}"
    ) as bar:

        def report(share: float, activity: str) -> None:
            bar.set_description_str(activity, refresh=False)
            bar.update(share * 100 - bar.n)

        yield report
