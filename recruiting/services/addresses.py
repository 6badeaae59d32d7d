"""Whether a platform's participants can reach this server. Addresses are judged by their text alone."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from django.conf import settings

from recruiting.recruiters.routes import recruiter_of, recruitment_of, uses_platform
from studies.models import Recruitment, Study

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
        "address. Put the server on the internet, set EXPLAINEE_PUBLIC_URL to its address there, and "
        "restart it."
    )


def problem_since_launch(study: Study) -> str | None:
    """Return why the platform's link to a running study leads nowhere, and how to go on."""
    if study.state not in (Study.State.OPEN, Study.State.PAUSED):
        return None
    old, new, site = recruitment_of(study).public_url, settings.PUBLIC_URL, _site(study)
    if old in ("", new):
        problem = unreachable(study)
        return f"The offer is paused. {problem}" if problem and uses_platform(study) else problem
    change = f"This server's public address is now {new}, but {site} sends people to {old}."
    if uses_platform(study):
        return (
            f"{change} So the offer is paused. It goes on by itself once EXPLAINEE_PUBLIC_URL is {old} "
            "again, for the web server and the workers. To keep the new address, close this study and "
            "launch a clone."
        )
    return (
        f"{change} Explainee cannot pause the offer there. Give {site} the new link, which is under "
        "Recruiting, and then press Save on that page."
    )


def _site(study: Study) -> str:
    return recruitment_of(study).get_route_display().partition(",")[0]
