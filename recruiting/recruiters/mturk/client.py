"""MTurk's API through boto3, with failures sorted by whether the call may have taken effect."""

import logging
from collections.abc import Iterator
from typing import Any

from explainee.errors import import_extra
from recruiting.recruiters.errors import Busy, OutcomeUnknown, Refused, redact, with_backoff

READS = ("get_", "list_")


class MTurkClient:
    def __init__(
        self,
        *,
        endpoint: str,
        access_key: str,
        secret_key: str,
        session_token: str = "",
        timeout: float = 30,
        first_pause: float = 1,
    ) -> None:
        boto3 = import_extra("boto3", "mturk")
        from botocore.config import Config

        if not (access_key and secret_key):
            raise Refused("MTurk needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment.")
        if not all(part.isascii() and part.isprintable() for part in (access_key, secret_key, session_token)):
            raise Refused("The AWS credentials in the environment hold characters that no key has.")
        # At debug level botocore logs every signed header.
        logging.getLogger("botocore").setLevel(logging.INFO)
        self._secrets = (access_key, secret_key, session_token)
        self._first_pause = first_pause
        self._boto = boto3.client(
            "mturk",
            region_name="us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=access_key,
            aws_secret_access_key=secret_key,
            aws_session_token=session_token or None,
            config=Config(
                # botocore's own retries would repeat a payment after a timeout or a 5xx.
                retries={"mode": "standard", "total_max_attempts": 1},
                defaults_mode="standard",
                connect_timeout=timeout,
                read_timeout=timeout,
            ),
        )

    def close(self) -> None:
        self._boto.close()

    def call(self, operation: str, **parameters: Any) -> dict[str, Any]:
        return with_backoff(
            lambda: self._call_once(operation, parameters),
            read_only=operation.startswith(READS),
            first_pause=self._first_pause,
        )

    def rows(self, operation: str, key: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """Page through a list operation, backing off page by page."""
        while True:
            page = self.call(operation, MaxResults=100, **parameters)
            yield from page.get(key, [])
            if not page.get("NextToken"):
                return
            parameters["NextToken"] = page["NextToken"]

    def _call_once(self, operation: str, parameters: dict[str, Any]) -> dict[str, Any]:
        from botocore import exceptions

        # `from None`: the original exceptions can quote the request's headers.
        try:
            return getattr(self._boto, operation)(**parameters)
        except exceptions.ClientError as error:
            raise self._sort(error.response) from None
        except (exceptions.EndpointConnectionError, exceptions.ConnectTimeoutError):
            raise Busy("MTurk could not be reached.") from None
        except exceptions.ParamValidationError as error:
            raise Refused(f"MTurk would not accept this request: {error}") from None
        except exceptions.BotoCoreError as error:
            raise OutcomeUnknown(f"MTurk did not answer ({type(error).__name__}).") from None

    def _sort(self, response: Any) -> Exception:
        status = response["ResponseMetadata"]["HTTPStatusCode"]
        code, message = (response["Error"].get(part) or "" for part in ("Code", "Message"))
        if status == 429 or code == "ThrottlingException":
            return Busy("MTurk is limiting our requests.")
        if status >= 500 or status == 408 or code == "ServiceFault":
            return OutcomeUnknown(f"MTurk reported a fault of its own (HTTP {status}).")
        return Refused(
            redact(f"MTurk refused: {message} ({response.get('TurkErrorCode') or code})", self._secrets)
        )


def is_repeat(refusal: Refused) -> bool:
    """Whether MTurk refused because it has already acted on this request token.

    Amazon documents the error but not its wording, so callers also verify the effect.
    """
    text = str(refusal).lower()
    return any(sign in text for sign in ("already exists", "alreadyexists", "already been processed"))
