"""One JSON request to a server that PyGithub does not speak to."""

from collections.abc import Mapping
from http import HTTPStatus

import requests

from bench.ci.faults import PassingError, refusal

_TIMEOUT_SECONDS = 15
_REASON_LENGTH = 200


def request(
    server: str, verb: str, url: str, headers: Mapping[str, str] | None = None, body: object = None
) -> requests.Response:
    """One attempt. Messages name `server` and never the address, which may be a secret."""
    try:
        # A redirection would carry the token to wherever it leads, and turn a POST into a GET.
        response = requests.request(
            verb, url, headers=headers, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False
        )
    except requests.RequestException as error:
        raise PassingError(f"no whole answer from {server} to a {verb}: {type(error).__name__}") from None
    if response.status_code >= HTTPStatus.MULTIPLE_CHOICES:
        reason = " ".join(response.text[:_REASON_LENGTH].split())
        message = f"{server} answered {response.status_code} to a {verb}: {reason}"
        raise refusal(message, response.status_code, response.headers)
    return response
