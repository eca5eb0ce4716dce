"""A commit's submodules, and where each is fetched from."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench.git.clone import Clone
from bench.git.command import Remote
from bench.git.working_copy import parse_config

_GITLINK = re.compile(rb"160000 commit (\w+)\t(.*)", re.DOTALL)


@dataclass(frozen=True)
class Submodule:
    name: str
    path: str
    url: str
    sha: str
    wanted: bool
    """False for `update = none`, which git fetches only on request."""


def list_submodules(clone: Clone, sha: str) -> list[Submodule]:
    """Like git, this passes over a link that .gitmodules doesn't describe."""
    if not clone.ask("ls-tree", sha, "--", ".gitmodules"):
        return []
    config = parse_config(clone.ask("config", "--null", "--list", "--blob", f"{sha}:.gitmodules"))
    sections = {path: key.removesuffix(".path") for key, path in config.items() if key.endswith(".path")}
    links = map(_GITLINK.fullmatch, clone.ask("ls-tree", "-r", "-d", "-z", sha).split(b"\0"))
    return [
        Submodule(
            name=section.removeprefix("submodule."),
            path=path,
            url=config.get(f"{section}.url", ""),
            sha=link[1].decode(),
            wanted=config.get(f"{section}.update") != "none",
        )
        for link in links
        if link and (section := sections.get(path := os.fsdecode(link[2])))
    ]


def absolute_url(url: str, parent: str) -> str:
    """Git reads `./` and `../` as though the parent's address were a folder."""
    if not url.startswith(("./", "../")):
        return url
    parent = parent.rstrip("/")
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            parent = re.sub(r"/[^/:]*$|(?<=:)[^/:]*$", "", parent, count=1)
    return parent + url if parent.endswith(":") else f"{parent}/{url}"


def remote_for(url: str, home: Remote | None) -> Remote:
    """Only an address on the repository's own server gets the token."""
    if not home or not home.token:
        return Remote(url)
    parts = urlsplit(home.url)
    server = f"{parts.scheme}://{parts.netloc}/"
    # A runner has no SSH key, so actions/checkout fetches these over HTTPS too.
    for ssh in (f"git@{parts.hostname}:", f"ssh://git@{parts.hostname}/"):
        if url.startswith(ssh):
            url = server + url.removeprefix(ssh)
    return Remote(url, home.token if parts.netloc and url.startswith(server) else None)
