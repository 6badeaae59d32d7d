"""Whether participants can reach this server.

Most addresses are judged by their text alone, since many networks cannot reach their own public address. A
tunnel's is asked, because a tunnel can drop while the server runs on.
"""

import secrets
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.db.models import Q
from django.utils.crypto import salted_hmac

from explainee.errors import InputError
from recruiting.recruiters.routes import recruiter_of, recruitment_of, uses_platform
from recruiting.services.sync_schedule import request_sync
from studies.models import Participant, Recruitment, Study
from studies.services import outages

SECONDS_TO_ANSWER = 10
# Reserved for local use, or in common use on private networks and not in the public DNS.
PRIVATE_DOMAINS = (
    *("localhost", "local", "localdomain", "internal", "intranet", "private"),
    *("lan", "home", "corp", "arpa", "test", "invalid", "alt", "onion"),
)


def is_public(url: str) -> bool:
    host = _host(url)
    if isinstance(host, str):
        name, _, domain = host.rpartition(".")
        return bool(name) and domain not in PRIVATE_DOMAINS
    return host.is_global and not host.is_multicast


def is_loopback(url: str) -> bool:
    host = _host(url)
    return host.rpartition(".")[2] == "localhost" if isinstance(host, str) else host.is_loopback


def _host(url: str) -> str | IPv4Address | IPv6Address:
    name = (urlsplit(url).hostname or "").rstrip(".")
    with suppress(ValueError):
        address = ip_address(name)
        return getattr(address, "ipv4_mapped", None) or address
    with suppress(OSError, ValueError):
        # Browsers also take forms such as 127.1 for an address. This parses them, and looks nothing up.
        return IPv4Address(socket.inet_aton(name))
    return name


def unreachable(study: Study) -> str | None:
    """Return why the people whom the study's platform sends could not open it. A plain link has none."""
    recruiter, address = recruiter_of(study), settings.PUBLIC_URL
    if recruiter.recruitment.route == Recruitment.Route.LINK or is_public(address):
        return None
    if is_loopback(address) and is_loopback(recruiter.endpoint):
        return None
    return (
        f"Participants from {_site(study)} cannot reach this study, because {address} is not a public "
        "address. On a laptop, start Explainee again with `serve --public`. On a server, set "
        "EXPLAINEE_PUBLIC_URL to its address on the internet, and restart it."
    )


def problem_since_launch(study: Study) -> str | None:
    """Return why the platform's link to a running study leads nowhere, and how to go on."""
    if study.state not in (Study.State.OPEN, Study.State.PAUSED):
        return None
    old, new, site = recruitment_of(study).public_url, settings.PUBLIC_URL, _site(study)
    if old in ("", new):
        problem = unreachable(study)
        if settings.LISTENER and not study.simulated and (cause := outages.present_problem()):
            problem = f"{_cannot_be_reached(cause)} Recruiting goes on by itself once it answers again."
        return f"The offer is paused. {problem}" if problem and uses_platform(study) else problem
    change = f"This server's public address is now {new}, but {site} sends people to {old}."
    if uses_platform(study):
        return (
            f"{change} So the offer is paused. It goes on by itself once the address is {old} again, by "
            "`serve --public` or by EXPLAINEE_PUBLIC_URL. To keep the new address, close this study and "
            "launch a clone."
        )
    return (
        f"{change} Explainee cannot pause the offer there. Give {site} the new link, which is under "
        "Recruiting, and then press Save on that page."
    )


def proof_for(challenge: str) -> str:
    """Return the answer that only this installation can give, and no tunnel's error page or cache."""
    return salted_hmac("public address", challenge, algorithm="sha256").hexdigest()


def require_open_tunnel() -> None:
    """Refuse a launch while the tunnel does not lead to the participants' pages."""
    if settings.LISTENER:
        if cause := _ask_tunnel():
            raise InputError(f"{_cannot_be_reached(cause)} Nothing was launched.")
        outages.note_up()


def watch() -> None:
    """Check the public address, and have the platforms' offers follow when an outage begins or ends."""
    real = Study.objects.filter(simulated=False)
    in_use = real.filter(Q(state=Study.State.OPEN) | Q(participants__status=Participant.Status.ACTIVE))
    # Some tunnels count their requests, so none is made while nobody could come.
    cause = _ask_tunnel() if settings.LISTENER and in_use.exists() else None
    if outages.note_down(cause) if cause else outages.note_up():
        for study in real.filter(state=Study.State.OPEN):
            request_sync(study)


def _ask_tunnel() -> str | None:
    """Return what went wrong, unless the public address led to this installation's participants' pages."""
    challenge = secrets.token_hex(8)
    try:
        reply = httpx.get(f"{settings.PUBLIC_URL}/reachable/{challenge}", timeout=SECONDS_TO_ANSWER)
    except httpx.HTTPError as error:
        return f"It does not answer ({str(error) or type(error).__name__})."
    if reply.text != proof_for(challenge):
        return f"Something other than the participants' pages answers there, with status {reply.status_code}."
    return None


def _cannot_be_reached(cause: str) -> str:
    return (
        f"Participants cannot reach {settings.PUBLIC_URL}. {cause} Check that this machine is online, and "
        "that the tunnel runs and leads to the port that `serve --public` named."
    )


def _site(study: Study) -> str:
    return recruitment_of(study).get_route_display().partition(",")[0]
