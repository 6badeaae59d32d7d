"""How long correction keeps people waiting: a programmer, beside the release ee99486, and a participant.

./run python benchmarks/correction_waits.py

The release and this checkout take turns in new processes. The participants are scripted, and take the
template `personal-correction` over HTTP, one at a time. Figures are medians. It needs the git history.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.beside_release import Contestant, serving, wait_until_idle, without_blanks
from benchmarks.hosting import servers
from benchmarks.hosting.browser import Browser
from benchmarks.releases import ROOT, checkout_of

RELEASE = "ee99486"
ROUNDS, PARTICIPANTS = 5, 12
CALLS = """
import json, sys, time
tokens = "The staff was friendly and the food came quickly .".split()
times = []
for call in range(31):
    start = time.perf_counter()
    import explainee
    explainee.correct(tokens, [(7 * at + call) % 10 / 10 for at in range(len(tokens))])
    times.append(time.perf_counter() - start)
print(json.dumps([times[0], sorted(times[1:])[15], "torch" in sys.modules]))
"""


def calls_in(checkout: Path) -> list[float]:
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.check_output([sys.executable, "-P", "-c", CALLS], env=environment))


def library_targets() -> dict[str, bool]:
    with checkout_of(RELEASE) as release:
        rounds = [(calls_in(release), calls_in(ROOT)) for _ in range(ROUNDS)]
    targets = {"No torch is loaded": not any(ours[2] for _, ours in rounds)}
    for at, (name, least) in enumerate([("First call", 3), ("Later calls", 5)]):
        before, now = (median(each[side][at] for each in rounds) * 1000 for side in (0, 1))
        found = f"{name}: {now:,.1f} ms against {before:,.1f} at {RELEASE}, {before / now:.1f} times as fast"
        targets[f"{found} (target {least})"] = before / now >= least
    return targets


def launched(server: Contestant) -> tuple[str, int]:
    """The study's key, and the number of its calibration trials."""
    draft = server.api("studies/", {"template": "personal-correction", "sample_material": True})
    study_file = server.api(f"studies/{draft['id']}/exports/study.json")
    study_file = json.loads(without_blanks(json.dumps(study_file)))
    stages = [stage for stage in study_file["stages"] if stage["type"] != "screening"]
    draft = server.api("studies/import/", study_file | {"stages": stages})
    link = server.api(f"studies/{draft['id']}/launch/", {})["link"]
    calibration = next(stage for stage in stages if stage.get("role") == "calibration")
    return link.rstrip("/").rpartition("/")[2], calibration["calibration_trials"]


def waits_of(browser: Browser, key: str, number: int) -> tuple[float, list[float]]:
    """After consenting, and after each answer."""
    browser.open(f"/join/{key}/?id=scripted-{number}")
    page, start = browser.path, time.perf_counter()
    browser.open(page, form={"step": "agree", "version": 1})
    consent = time.perf_counter() - start
    browser.open(page, form={"step": "start"})
    answers, position, waits = f"/api/v1/participation/{page.split('/')[2]}/answers/", 0, []
    while position is not None:
        answer = {"position": position, "answer": {"rating": 1 + position % 7}, "time_ms": 4000}
        start = time.perf_counter()
        position = json.loads(browser.open(answers, document=answer))["position"]
        waits.append(time.perf_counter() - start)
    return consent, waits


def participant_target() -> dict[str, bool]:
    with serving(ROOT, "PostgreSQL") as server:
        key, calibration = launched(server)
        wait_until_idle(server.pids)
        people = [waits_of(Browser(server.port), key, number) for number in range(PARTICIPANTS)]
    consent = median(own for own, _ in people) * 1000
    # The last answer ends the study, and is followed by no trial.
    update = median(max(waits[calibration - 1 : -1]) for _, waits in people) * 1000
    found = (
        f"A participant's longest wait after calibration: {update:.0f} ms, and {consent:.0f} after consent"
    )
    return {found: update <= consent}


if __name__ == "__main__":
    servers.conclude(library_targets() | participant_target())
