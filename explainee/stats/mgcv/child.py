"""The process that R lives in. R survives neither fork nor threads, and a crash must end only this.

Run as a script in a folder that holds analysis.R, its data and grids.json. It imports nothing of ours.
"""

import json
import os
import sys
import threading
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np


def exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    threading.Thread(target=exit_with_parent, daemon=True).start()
    from rpy2 import robjects
    from rpy2.rinterface_lib.embedded import RRuntimeError

    r = robjects.r
    r["library"]("mgcv")  # outside the try below: a missing package is no fault of the ratings
    grids = [
        robjects.ListVector({name: robjects.FloatVector(values) for name, values in grid.items()})
        for grid in json.loads(Path("grids.json").read_text())
    ]
    try:
        start = time.process_time()
        r["source"]("analysis.R", encoding="UTF-8")
        seconds = time.process_time() - start
        r["source"](str(Path(__file__).with_name("results.R")))
        numbers = r["gather"](r["list"](*grids))
    except RRuntimeError as error:
        Path("error.txt").write_text(str(error), encoding="utf-8")
        sys.exit(1)
    versions = {
        "R": r("as.character(getRversion())")[0],
        "mgcv": r('packageDescription("mgcv")$Version')[0],
        "rpy2": version("rpy2"),
    }
    Path("versions.json").write_text(json.dumps(versions))
    arrays: dict[str, Any] = {name: np.array(values) for name, values in numbers.items()}
    np.savez("results.npz", seconds=seconds, **arrays)
    # R would take half a second to tidy up, and all its files are in the folder that the parent removes.
    os._exit(0)


if __name__ == "__main__":
    main()
