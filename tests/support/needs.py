"""Marks for tests of optional parts. In CI nothing is optional: a missing part fails the test."""

import os
import shutil
import subprocess
from importlib.util import find_spec

import pytest

IN_CI = os.environ.get("CI") == "true"


def _needs(present, what):
    return pytest.mark.skipif(not present and not IN_CI, reason=f"{what} is not installed")


def _has_r_packages(*names):
    script = "quit(status = !all(nzchar(sapply(commandArgs(TRUE), \\(name) system.file(package = name)))))"
    return shutil.which("Rscript") and subprocess.run(["Rscript", "-e", script, *names]).returncode == 0


mgcv = _needs(find_spec("rpy2") and shutil.which("Rscript"), "R with rpy2")
lme4 = _needs(_has_r_packages("lme4", "ordinal"), "R with lme4 and ordinal")
spacy_models = _needs(find_spec("en_core_web_sm") and find_spec("de_core_news_sm"), "a spaCy model")
torch = _needs(find_spec("torch") and find_spec("captum"), "torch with Captum")
postgres = _needs(shutil.which("initdb") and shutil.which("redis-server"), "PostgreSQL with Redis")
attribution_tools = _needs(all(map(find_spec, ("shap", "lime", "inseq", "nbclient"))), "SHAP, LIME or Inseq")
