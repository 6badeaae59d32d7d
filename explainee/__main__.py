"""The launcher: finds the Django project and hands over to its command line."""

import atexit
import gc
import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    # Imports and tables make millions of objects, and hardly any garbage. Python's default is 700.
    gc.set_threshold(50_000)
    # Nor is a last search for garbage worth its second.
    atexit.register(gc.freeze)
    package = Path(__file__).resolve().parent
    installed = package / "_project"
    # First on the path, so that a researcher's own analysis.py or studies.py cannot shadow ours.
    sys.path.insert(0, str(installed if installed.is_dir() else package.parent))
    import_module("server.cli").main(prog_name="explainee")


if __name__ == "__main__":
    main()
