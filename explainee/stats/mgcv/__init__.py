"""The engine of record: R's mgcv, run in a process of its own."""

from explainee.stats.mgcv.engine import TIME_LIMIT, NoSolution, fit_model, is_installed
from explainee.stats.mgcv.script import r_names, script_files

__all__ = ["TIME_LIMIT", "NoSolution", "fit_model", "is_installed", "r_names", "script_files"]
