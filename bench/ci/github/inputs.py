"""The action's inputs, declared once. A test holds both action.yml files and the manual to this."""

import hashlib
import logging
import re
from collections.abc import Callable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from bench.ci.github import input_types as kinds
from bench.errors import InputError
from bench.history.place import Place, Publishing
from bench.model import DEFAULT_SUITE_NAME

logger = logging.getLogger(__name__)

LATEST_RELEASE = "latest-release"
RESULTS_FOLDER = "kernelwatch-results"
REPORT_FOLDER = "kernelwatch-report"
"""Apart from the legs' files, so that a second report does not take the first for one more leg."""
DROP_IN_DEFAULTS = {
    "alert-threshold": "200%",
    "auto-push": "false",
    "comment-always": "false",
    "summary-always": "false",
    "store-branches": "*",
    "fail-on-metrics": "main",
}
"""What a step written for github-action-benchmark gets: one with `tool` and `output-file-path`."""
_WITH_PATHS = (
    "output-file-path",
    "results-path",
    "extra-packages",
    "csv-path",
    "html-path",
    "markdown-path",
    "external-data-json-path",
    "base-cache",
)
_SHORTEST_TOKEN = 8
"""Anything shorter is a placeholder, and hiding it would garble ordinary words."""

# A date, or a hash or an id, and any time of day that follows.
_CHANGING = re.compile(r"(\d{4}[-_./]\d\d[-_./]\d\d|[0-9a-f]{7,})([-_T ]\d\d([-_:.]?\d\d){1,2})?")


class Mode(StrEnum):
    FULL = "full"
    MEASURE = "measure"
    REPORT = "report"


class Compare(StrEnum):
    AUTO = "auto"
    PAIRED = "paired"
    HISTORY = "history"


class Inputs(BaseModel):
    """One field for each input; action.yml says what each means."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, alias_generator=lambda name: name.replace("_", "-")
    )

    name: str = DEFAULT_SUITE_NAME
    testbed: str = ""
    github_token: SecretStr = SecretStr("")
    ref: str | None = None
    ca_certificates: str | None = None

    suite: str | None = None
    filter: re.Pattern[str] | None = None
    device: str | None = None
    budget: Annotated[float, Field(gt=0)] | None = None
    extra_packages: str | None = None

    output_file_path: kinds.Lines = ()
    tool: kinds.Tool | None = None
    go_force_package_suffix: kinds.Switch = False

    compare: Compare = Compare.AUTO
    baseline: str | None = None
    base_cache: Path | None = None
    bench_on: str | None = None
    measure_all: kinds.Switch = False
    tolerance: kinds.Percentage | None = None

    forecast: str = "auto"
    sanitise: kinds.Switch | None = None
    """Unset, a missing tool is no error."""
    analysis_budget: Annotated[float, Field(gt=0)] = 300
    bisect_budget: Annotated[float, Field(ge=0)] = 300

    alert_threshold: kinds.Threshold | None = None
    fail_threshold: kinds.Threshold | None = None
    fail_on_alert: kinds.Switch = False
    fail_on_metrics: Literal["all", "main"] = "all"
    fail_on_forecast: kinds.Switch = False
    fail_on_finding: kinds.Switch = False
    accept_label: str = "accept-regression"
    rules: Path | None = None
    issue_on_alert: kinds.Switch = False
    webhook_url: SecretStr = SecretStr("")

    comment_always: kinds.Switch | None = None
    """Unset, pull requests get a comment and commits do not."""
    comment_on_alert: kinds.Switch = False
    alert_comment_cc_users: kinds.Mentions = ()
    comment_template: Path | None = None
    summary_always: kinds.Switch = True
    annotations: kinds.Switch = True
    csv_path: Path | None = None
    html_path: Path | None = None
    markdown_path: Path | None = None

    auto_push: kinds.Switch = True
    save_data_file: kinds.Switch = True
    store_branches: kinds.Names = ()
    gh_pages_branch: str = Place.branch
    benchmark_data_dir_path: str = Place.folder
    gh_repository: str | None = None
    gh_repository_token: SecretStr = SecretStr("")
    committer_name: str = Publishing.committer_name
    committer_email: str = Publishing.committer_email
    skip_fetch_gh_pages: kinds.Switch = False
    external_data_json_path: Path | None = None
    keep_original_files: kinds.Switch = False
    export_data_js: kinds.Switch = True
    max_items_in_chart: Annotated[int, Field(ge=1)] | None = None
    pages_url: kinds.WebAddress | None = None

    mode: Mode = Mode.FULL
    shard: kinds.ShardOf | None = None
    results_path: kinds.Lines = (RESULTS_FOLDER,)
    expected_testbeds: kinds.Names = ()

    @model_validator(mode="after")
    def _agree(self) -> Self:
        conflicts = {
            "give 'suite' or 'output-file-path', not both": self.suite and self.output_file_path,
            "'tool' needs 'output-file-path'": self.tool and not self.output_file_path,
            "'mode: report' reads 'results-path', and 'output-file-path' only for 'keep-original-files'": (
                self.mode is Mode.REPORT and self.output_file_path and not self.keep_original_files
            ),
            "'results-path' takes several lines only with 'mode: report'": (
                self.mode is not Mode.REPORT and len(self.results_path) > 1
            ),
            "'compare: paired' needs a 'suite': a result file has no second side to run": (
                self.compare is Compare.PAIRED and self.output_file_path
            ),
            "'fail-threshold' may not be below 'alert-threshold'": (
                self.fail_threshold is not None and self.fail_threshold < (self.alert_threshold or 0)
            ),
            "'auto-push' cannot be used with 'external-data-json-path', which is not a branch": (
                self.external_data_json_path and self.auto_push and "auto_push" in self.model_fields_set
            ),
        }
        if not re.fullmatch(r"(https?://\S+)?", self.webhook_url.get_secret_value()):
            raise ValueError("'webhook-url' should be an address that starts with https://")
        for message, applies in conflicts.items():
            if applies:
                raise ValueError(message)
        return self

    @property
    def suite_to_run(self) -> str | None:
        """None where the step only reads results."""
        if self.mode is Mode.REPORT or self.output_file_path:
            return None
        return self.suite or "kernelwatch.yml"

    @property
    def results_file(self) -> Path:
        """In a folder each leg has a name of its own, so that artifacts can be downloaded into one place."""
        place = Path(REPORT_FOLDER if self.mode is Mode.REPORT else self.results_path[0])
        if place.suffix == ".json":
            return place
        readable = "-".join(re.findall("[a-z0-9]+", " ".join([self.name, *self.leg]).lower()))
        return place / f"{readable[:80] or 'results'}-{self.leg_digest}.json"

    @property
    def destinations(self) -> dict[str, Path]:
        """Where the step writes, by input."""
        paths = {
            "results-path": self.results_file,
            "csv-path": self.csv_path,
            "html-path": self.html_path,
            "markdown-path": self.markdown_path,
            "external-data-json-path": self.external_data_json_path,
            "base-cache": self.base_cache,
        }
        return {name: path for name, path in paths.items() if path}

    @property
    def comment_key(self) -> str:
        """Legs that each report for themselves must not find each other's comment."""
        if self.mode is Mode.REPORT:
            return self.name
        # What changes in a path from push to push must not start a new comment.
        paths = [_CHANGING.sub("*", path) for path in self.output_file_path or [self.suite_to_run or ""]]
        return "\0".join([self.name, *self.leg, *paths])

    @property
    def leg(self) -> tuple[str, ...]:
        """What tells apart the jobs of a matrix that share a `name`."""
        chosen = self.filter.pattern if self.filter else ""
        return self.testbed, str(self.shard or ""), self.device or "", chosen

    @property
    def leg_digest(self) -> str:
        words = [self.name, *self.leg, self.suite, self.output_file_path]
        return hashlib.sha256(ascii(words).encode()).hexdigest()[:8]

    @property
    def ignored(self) -> list[str]:
        """A sentence for each input that the others leave without effect."""
        keeps = self.output_file_path and self.mode is not Mode.MEASURE and not self.external_data_json_path
        idle = {
            "'expected-testbeds' has no effect without 'mode: report'.": (
                self.expected_testbeds and self.mode is not Mode.REPORT
            ),
            "'keep-original-files' has no effect here: it needs 'output-file-path', in a step that stores "
            "to a branch.": self.keep_original_files and not keeps,
        }
        return [sentence for sentence, applies in idle.items() if applies]

    @property
    def secrets(self) -> tuple[str, ...]:
        given = (self.github_token, self.gh_repository_token, self.webhook_url)
        tokens = (secret.get_secret_value() for secret in given)
        return tuple(token for token in tokens if len(token) >= _SHORTEST_TOKEN)


NAMES = tuple(str(field.alias) for field in Inputs.model_fields.values())


def variable(name: str) -> str:
    """The runner keeps an input's hyphens."""
    return f"INPUT_{name.upper()}"


def read_inputs(environment: Mapping[str, str], locate: Callable[[str], str] = str) -> Inputs:
    """`locate` turns the paths in an input, as the workflow knows them, into this process's."""
    # The runner passes an input that was not given as an empty one.
    given = {name: value for name in NAMES if (value := environment.get(variable(name), "").strip())}
    given |= {name: locate(given[name]) for name in _WITH_PATHS if name in given}
    if "output-file-path" in given and given.get("mode") != Mode.REPORT:
        _tell_defaults(given)
        given = DROP_IN_DEFAULTS | given if "tool" in given else given
    try:
        return Inputs.model_validate(given)
    except ValidationError as error:
        raise InputError("\n".join(_describe(fault) for fault in error.errors())) from None


def _tell_defaults(given: Mapping[str, str]) -> None:
    """Nobody would guess that `tool` decides these."""
    unset = ", ".join(f"'{name}: {value}'" for name, value in DROP_IN_DEFAULTS.items() if name not in given)
    if unset and "tool" in given:
        logger.info(
            "With 'tool', this step has github-action-benchmark's defaults: %s. "
            "Set those inputs to keep them with or without 'tool'.",
            unset,
        )
    elif unset:
        logger.info(
            "Without 'tool', this step has Kernelwatch's own defaults. Adding 'tool' would make them %s, "
            "unless those inputs are set.",
            unset,
        )


def _describe(fault: Mapping[str, Any]) -> str:
    cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"input '{fault['loc'][0]}' is '{fault['input']}': {cause}" if fault["loc"] else cause
