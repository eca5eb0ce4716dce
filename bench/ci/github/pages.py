"""The GitHub Pages site that serves the charts."""

import logging
from dataclasses import dataclass
from functools import cached_property

from pydantic import AliasPath, Field

from bench.ci.faults import ReadOnlyTokenError, Reply, ServerError
from bench.ci.github.api import Api
from bench.pipeline.diagnostics import Diagnostics

logger = logging.getLogger(__name__)

_LARGEST_SITE = 10**9
_WARNING_SHARE = 0.8
_WORTH_WEIGHING = 250 * 10**6
"""Runs are stored compressed, so a smaller repository holds no site near the limit."""
_HOW_TO_BUILD = (
    "GitHub's documentation says that a push with the workflow's token starts no Pages build. If the charts "
    "stay behind, give the job 'pages: write' under 'permissions', and Kernelwatch will ask for one."
)


class _Site(Reply):
    html_url: str | None = None
    build_type: str | None = None
    branch: str | None = Field(None, validation_alias=AliasPath("source", "branch"))
    folder: str | None = Field(None, validation_alias=AliasPath("source", "path"))


class _Entry(Reply):
    size: int = 0


class _Tree(Reply):
    tree: list[_Entry]


@dataclass
class Pages:
    """The charts are an extra, so nothing here fails the step."""

    api: Api
    branch: str
    repository_bytes: int

    @property
    def url(self) -> str | None:
        """Only GitHub knows a custom domain, or how an Enterprise Server names its sites."""
        site = self._site
        serves_root = site and site.branch == self.branch and site.folder in (None, "/")
        return site.html_url.rstrip("/") if site and site.html_url and serves_root else None

    def after_push(self, diagnostics: Diagnostics) -> None:
        site = self._site
        if site and (site.branch != self.branch or site.build_type == "workflow"):
            return
        try:
            self._weigh(diagnostics)
            if self.api.is_app:
                self.api.send(object, "POST", f"{self.api.root}/pages/builds")
                logger.info("Asked GitHub Pages to build the site.")
        except ReadOnlyTokenError:
            logger.info(_HOW_TO_BUILD)
        except ServerError as error:
            logger.warning("GitHub Pages was not asked to build the site: %s", error)

    @cached_property
    def _site(self) -> _Site | None:
        try:
            return self.api.send(_Site, "GET", f"{self.api.root}/pages")
        except ServerError as error:
            logger.debug("The Pages site could not be looked up: %s", error)
            return None

    def _weigh(self, diagnostics: Diagnostics) -> None:
        if self.repository_bytes < _WORTH_WEIGHING:
            return
        files = self.api.get(_Tree, f"{self.api.root}/git/trees/{self.branch}", recursive=1).tree
        if (size := sum(file.size for file in files)) > _WARNING_SHARE * _LARGEST_SITE:
            diagnostics.warn(
                f"{self.branch} holds {size / 10**6:,.0f} MB, and GitHub Pages serves at most 1 GB. Turn off "
                "'keep-original-files', or remove old runs with `kernelwatch history`."
            )
