"""The web server. The same one runs on a laptop and in a container."""

import gc
import socket
import sys
from typing import Any

from explainee.errors import InputError

# Each keeps a connection to the database. More of them would only queue for the interpreter lock.
THREADS_PER_PROCESS = 4
SECONDS_TO_FINISH_REQUESTS = 4


def run_web(address: str, processes: int) -> None:
    from django.core.wsgi import get_wsgi_application
    from django.db import connections
    from django.urls import get_resolver
    from gunicorn.app.base import BaseApplication
    from wordfreq import word_frequency

    _require_free(address)
    options = {
        "bind": address,
        "workers": processes,
        "worker_class": "gthread",
        "threads": THREADS_PER_PROCESS,
        # Linux then deals out the connections. Otherwise one process takes most of a crowd, and keeps them.
        "reuse_port": sys.platform == "linux",
        "worker_connections": 2000,
        # Longer than the proxy keeps an idle connection, so that it never writes to one that we are closing.
        "keepalive": 75,
        "timeout": 120,
        "graceful_timeout": SECONDS_TO_FINISH_REQUESTS,
        # A proxy or tunnel on loopback passes on what a stranger sent, which must not change the path.
        "forwarder_headers": "",
        "loglevel": "warning",
        "control_socket_disable": True,
    }
    # Loaded before the processes fork, so that they share the memory and are ready at once.
    application = get_wsgi_application()
    get_resolver().url_patterns  # noqa: B018
    # Or the first English study in each process would hold up that process's participants while this loads.
    word_frequency("word", "en")
    connections.close_all()
    gc.freeze()

    class Server(BaseApplication):
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            return application

    Server().run()


def _require_free(address: str) -> None:
    """With `reuse_port`, a second server would silently take half of the first one's connections."""
    host, _, port = address.rpartition(":")
    family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
    try:
        socket.create_server((host.strip("[]"), int(port)), family=family).close()
    except (OSError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot listen on {address}. Give --bind a HOST:PORT that is free.") from error
