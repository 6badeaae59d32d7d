"""The optional parts. Of a credential, only its presence is reported, and no platform is called."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from django.conf import settings

from explainee.text.parsing import SPACY_MODELS, has_parser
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
    if missing := [name for name in ("torch", "transformers", "captum") if not find_spec(name)]:
        hint = "To compute a model's saliencies, install the 'saliency' extra."
        return Finding(NOTE, "Saliencies", f"Lacks {', '.join(missing)}.", hint)
    return Finding(OK, "Saliencies", "torch, transformers, captum")


def _prolific() -> Finding:
    return _credentials(
        "Prolific", ["PROLIFIC_API_TOKEN", "PROLIFIC_WORKSPACE_ID"], "Launches spend real money."
    )


def _mturk() -> Finding:
    # By the endpoint, which can be set apart from MTURK_LIVE.
    in_sandbox = "-sandbox." in settings.MTURK_ENDPOINT
    mode = "Launches go to the sandbox." if in_sandbox else "Launches spend real money."
    finding = _credentials("MTurk", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], mode)
    if finding.verdict == OK and not find_spec("boto3"):
        return Finding(NOTE, "MTurk", "Lacks boto3.", "To recruit there, install the 'mturk' extra.")
    return finding


def _credentials(platform: str, names: list[str], mode: str) -> Finding:
    if missing := [name for name in names if not os.environ.get(name, "").strip()]:
        return Finding(
            NOTE, platform, "Not set up.", f"To recruit and pay there, set {' and '.join(missing)}."
        )
    return Finding(OK, platform, f"Credentials are set, and were not tried. {mode}")
