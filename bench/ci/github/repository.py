"""A repository's addresses: for git, for people, and for its Pages site."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench.errors import InputError

GITHUB = "https://github.com"


@dataclass(frozen=True)
class Repository:
    server_url: str
    name: str
    """As `owner/name`."""

    @property
    def url(self) -> str:
        return f"{self.server_url}/{self.name}"

    @property
    def git_url(self) -> str:
        return f"{self.url}.git"

    @property
    def pages_url(self) -> str:
        if self.server_url != GITHUB:
            return f"{self.server_url}/pages/{self.name}"
        owner, _, name = self.name.partition("/")
        host = f"{owner.lower()}.github.io"
        return f"https://{host}" if name.lower() == host else f"https://{host}/{name}"

    def other(self, address: str) -> "Repository":
        """The repository that `gh-repository` names. Without a host, it is on this server."""
        parts = re.fullmatch(
            r"(?:(?P<scheme>https?)://)?(?:(?P<host>[\w.:-]+)/)?(?P<name>\w[\w.-]*/[\w.-]+?)(?:\.git)?/?",
            address,
        )
        if not parts:
            raise InputError("input 'gh-repository' should be owner/name or github.com/owner/name")
        if parts["host"] in (None, urlsplit(self.server_url).netloc):
            return Repository(self.server_url, parts["name"])
        return Repository(f"{parts['scheme'] or 'https'}://{parts['host']}", parts["name"])
