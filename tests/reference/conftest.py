import fcntl
import os
import pickle
from functools import cache
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def published_fit(reference_data, tmp_path_factory):
    """mgcv's fit of a published study, made once for all of a run's workers.

    EXPLAINEE_FIT_CACHE names a folder that keeps the fits from one run to the next.
    """
    from explainee.perception.replication import fit_published

    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = Path(os.environ.get("EXPLAINEE_FIT_CACHE", shared))

    @cache
    def fitted(study):
        path = folder / f"fit-{study}.pickle"
        with path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                path.write_bytes(pickle.dumps(fit_published(reference_data, study)))
        return pickle.loads(path.read_bytes())

    return fitted
