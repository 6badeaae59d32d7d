"""Who calls the researchers' API."""

from typing import Any

from django.conf import settings
from django.utils.crypto import constant_time_compare
from rest_framework import authentication

from server.installation import oldest_administrator


class TokenAuthentication(authentication.TokenAuthentication):
    """Takes a researcher's own token, or the one that `explainee serve` left for this machine's notebooks."""

    def authenticate_credentials(self, key: str) -> tuple[Any, Any]:
        is_local = settings.LOCAL_TOKEN and constant_time_compare(key, settings.LOCAL_TOKEN)
        if is_local and (researcher := oldest_administrator()):
            return researcher, None
        return super().authenticate_credentials(key)
