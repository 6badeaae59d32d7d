"""The optional parts. Of a credential, only its presence is reported, and no platform is called."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from django.conf import settings

from explainee.text.parsing import SPACY_MODELS, has_parser
from recruiting.recruiters.mturk.recruiter import has_mturk_credentials
from server.doctor.findings import Finding, Verdict

OK, NOTE, FAULT = Verdict
R_VERSIONS = """
from rpy2.robjects import r
r("suppressMessages(library(mgcv))")
print(r('paste0("R ", getRversion(), " with mgcv ", packageDescription("mgcv")$Version)')[0])
"""


def check_parts() -> Iterator[Finding]:
    yield _r()
    yield _parsers()
    yield _saliency()
    yield _prolific()
    if has_mturk_credentials():
        yield _mturk()


def _r() -> Finding:
    if not (find_spec("rpy2") and (os.environ.get("R_HOME") or shutil.which("R"))):
        hint = "For mgcv, install R and the 'mgcv' extra, or use ./run with micromamba."
        return Finding(NOTE, "R", "Not installed, so fits use the built-in engine.", hint)
    trial = subprocess.run([sys.executable, "-P", "-c", R_VERSIONS], capture_output=True, text=True)
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2]
        return Finding(
            FAULT, "R", f"R with mgcv does not start: {cause}", "Check R_HOME, and install mgcv in R."
        )
    return Finding(OK, "R", trial.stdout.strip().rpartition("\n")[2])


def _parsers() -> Finding:
    if missing := [model for language, model in SPACY_MODELS.items() if not has_parser(language)]:
        hint = f"Install the 'parse' extra, then: python -m spacy download {missing[0]}"
        return Finding(NOTE, "spaCy", f"Lacks {' and '.join(missing)}. Only CoNLL-U can be read.", hint)
    return Finding(OK, "spaCy", ", ".join(SPACY_MODELS.values()))


def _saliency() -> Finding:
    if missing := [name for name in ("torch", "transformers") if not find_spec(name)]:
        hint = "To compute a model's saliencies, install the 'saliency' extra."
        return Finding(NOTE, "Saliencies", f"Lacks {', '.join(missing)}.", hint)
    return Finding(OK, "Saliencies", "torch, transformers")


def _prolific() -> Finding:
    names = ("PROLIFIC_API_TOKEN", "PROLIFIC_WORKSPACE_ID")
    if missing := [name for name in names if not os.environ.get(name, "").strip()]:
        hint = f"To recruit and pay there, set {' and '.join(missing)}."
        return Finding(NOTE, "Prolific", "Not set up.", hint)
    return Finding(OK, "Prolific", "Credentials are set, and were not tried. Launches spend real money.")


def _mturk() -> Finding:
    closure = "Amazon closed MTurk on 30 September 2026."
    if not find_spec("boto3"):
        return Finding(NOTE, "MTurk", f"{closure} Its route lacks boto3, which is in the 'mturk' extra.")
    # By the endpoint, which can be set apart from MTURK_LIVE.
    mode = "go to the sandbox" if "-sandbox." in settings.MTURK_ENDPOINT else "would spend real money"
    return Finding(NOTE, "MTurk", f"{closure} Credentials are set, and were not tried. Launches {mode}.")
