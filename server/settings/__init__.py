"""Django's settings. Whatever differs between installations comes from the environment."""

from server.settings.core import *  # noqa: F403
from server.settings.jobs import *  # noqa: F403
from server.settings.recruiting import *  # noqa: F403
from server.settings.security import *  # noqa: F403
from server.settings.tunnel import *  # noqa: F403
