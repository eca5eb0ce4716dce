"""Trusting a private certificate authority, as an Enterprise Server often needs."""

import os
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.errors import InputError

_READERS = ("GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "PIP_CERT")


@contextmanager
def trusting(certificates: str) -> Iterator[None]:
    """Have git, pip and our requests trust these beside the public ones. PEM text, or a file of it."""
    import certifi

    try:
        text = certificates if "-----BEGIN" in certificates else Path(certificates).read_text("utf-8-sig")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"input 'ca-certificates' is neither PEM text nor a file of it: {error}") from None
    with tempfile.TemporaryDirectory(prefix="kernelwatch-ca-") as folder:
        bundle = Path(folder, "bundle.pem")
        bundle.write_text(f"{certifi.contents()}\n{text}\n", encoding="utf-8")
        # The suite's commands may run as another user.
        bundle.parent.chmod(0o755)
        bundle.chmod(0o644)
        os.environ.update(dict.fromkeys(_READERS, str(bundle)))
        yield
