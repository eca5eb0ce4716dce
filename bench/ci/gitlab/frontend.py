"""How a report reaches GitLab: one comment on the merge request."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from bench.ci.comments import Stamp, upsert
from bench.ci.faults import ReadOnlyTokenError, ServerError
from bench.ci.gitlab.api import Api, Notes
from bench.model import Run
from bench.pipeline.acceptance import accepted_on_merging
from bench.pipeline.lineage import Lineage
from bench.pipeline.reporting import Report

logger = logging.getLogger(__name__)

_HOW_TO_COMMENT = (
    "No comment was posted. That takes an access token with the 'api' scope in KERNELWATCH_TOKEN; "
    "CI_JOB_TOKEN may not comment."
)


@dataclass(frozen=True)
class GitLab:
    lineage: Lineage
    api: Api | None
    """None without a token, as in a fork's pipeline."""

    def has_label(self, label: str, runs: Sequence[Run]) -> bool:
        """On the merge request as it is now or, after the merge, on the one that brought the change in."""
        event, api = self.lineage.event, self.api
        if label in event.labels or not api:
            return label in event.labels
        try:
            if event.number:
                return label in api.merge_request(event.number).labels
            return accepted_on_merging(runs, self.lineage, lambda sha: label in api.merged_labels(sha))
        except ServerError as error:
            logger.warning("The merge request's labels could not be read: %s", error)
            return False

    def comment(self, report: Report, key: str) -> None:
        event = self.lineage.event
        if not event.number:
            logger.info("No comment is posted, since this is no merge request's pipeline.")
        elif not self.api:
            report.diagnostics.warn(_HOW_TO_COMMENT)
        else:
            stamp = Stamp(event.commit.sha, event.order)
            try:
                posted = upsert(Notes(self.api, event.number), key, report.markdown(), stamp)
            except ReadOnlyTokenError:
                report.diagnostics.warn(_HOW_TO_COMMENT)
            else:
                logger.info("The comment was %s: %s", posted.action, posted.url)
