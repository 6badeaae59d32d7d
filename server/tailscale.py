"""A stable public address through Tailscale Funnel, by Tailscale's own command line."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from explainee.errors import InputError

# On macOS the app does not put its command on the path.
PROGRAMS = ("tailscale", "/Applications/Tailscale.app/Contents/MacOS/Tailscale")
SECONDS_BETWEEN_LOOKS = 10
MISSING = (
    "--public needs Tailscale, which is free for personal use. Install it from "
    "https://tailscale.com/download, sign in with `tailscale up`, and run this again. On Linux, also run "
    "`sudo tailscale set --operator=$USER`. Or run a tunnel of your own, and give its address with "
    "--public URL."
)


def public_url() -> str:
    """Return the address at which Funnel will serve this machine."""
    status = _status()
    name = (status.get("Self") or {}).get("DNSName", "").rstrip(".")
    if status.get("BackendState") != "Running" or not name:
        raise InputError(
            "Tailscale is not running, or not signed in. Start it, run `tailscale up`, and run this again."
        )
    return f"https://{name}"


def run_funnel(port: int) -> None:
    """Keep the funnel open while this machine is online, and return once either has ended.

    Tailscale lets a machine reach its own address without the internet. So the funnel is closed while it is
    offline, and the check of the address then fails as participants' requests do.
    """
    if _is_online():
        # The first time, Tailscale prints a link at which Funnel is switched on for the account.
        with subprocess.Popen([_program(), "funnel", str(port)], stdout=sys.stderr) as funnel:
            while funnel.poll() is None and _is_online():
                with suppress(subprocess.TimeoutExpired):
                    funnel.wait(SECONDS_BETWEEN_LOOKS)
            funnel.terminate()
    time.sleep(SECONDS_BETWEEN_LOOKS / 2)


def _is_online() -> bool:
    return bool((_status().get("Self") or {}).get("Online"))


def _status() -> dict[str, Any]:
    """Empty if Tailscale's service does not answer."""
    try:
        reply = subprocess.run([_program(), "status", "--json"], capture_output=True, timeout=20, check=True)
        return json.loads(reply.stdout)
    except (subprocess.SubprocessError, json.JSONDecodeError):
        return {}


def _program() -> str:
    if found := next(filter(None, map(shutil.which, PROGRAMS)), None):
        return found
    raise InputError(MISSING)
