"""Independent fits side by side.

Threads, because a Celery worker may have no child processes and forking a notebook is unsafe. Each fit does
the same arithmetic whichever thread takes it, so the results do not depend on the number of cores.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from explainee.progress import Progress
from explainee.stats.estimate import FitError

# More would take too much memory.
MAX_THREADS = 2
REPORT_SECONDS = 0.5

Result = TypeVar("Result")


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_THREADS)


@contextmanager
def fitting_threads() -> Iterator[ThreadPoolExecutor]:
    """Leaving the block, as by a progress callback that raises, drops the fits that have not begun."""
    # BLAS's own threads gain little on matrices this small, and would make results depend on the machine.
    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=1):
        # Some builds of BLAS keep the limit for each thread.
        threads = ThreadPoolExecutor(thread_count(), initializer=lambda: blas.limit(limits=1))
        try:
            yield threads
        except np.linalg.LinAlgError as error:
            raise FitError(
                "The built-in engine cannot tell the model's terms apart in these ratings. "
                "Collect more ratings, or leave out a covariate that barely varies."
            ) from error
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def in_background(work: Callable[[Progress], Result]) -> Iterator[Callable[[Progress], Result]]:
    """Start the work, and give a function that waits for its result. Leaving the block stops the work."""
    has_left = Event()
    reports = [(0.0, "")]

    def report(share: float, activity: str) -> None:
        if has_left.is_set():
            raise CancelledError
        reports.append((share, activity))

    def result(progress: Progress) -> Result:
        # The caller's progress may write to a database, so it is called from the caller's thread.
        while wait([future], timeout=REPORT_SECONDS).not_done:
            progress(*reports[-1])
        return future.result()

    with fitting_threads() as threads:
        future = threads.submit(work, report)
        try:
            yield result
        finally:
            has_left.set()
