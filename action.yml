name: Kernelwatch
description: Tell each pull request whether it made GPU kernels or any program slower, and why.
branding:
  icon: activity
  color: blue

inputs:
  # General
  name:
    description: The suite's name in the history and in the comment.
    default: Benchmark
  testbed:
    description: A label for this machine or matrix leg. Each label has its own history.
  github-token:
    description: The token that fetches, pushes and comments.
    default: ${{ github.token }}
  ref:
    description: The commit that the results belong to, on events that name none, such as a manual run.
  ca-certificates:
    description: A private certificate authority to trust as well, as PEM text or a file in the workspace.

  # Running a suite
  suite:
    description: The suite to run, a YAML file or `builtin:NAME`. Without `output-file-path` it is `kernelwatch.yml`.
  filter:
    description: Run only the cases whose names match this regular expression.
  device:
    description: The devices to run on, such as `cpu`, `gpu`, `all`, `opencl:1`, `cuda:0` or part of a name.
  budget:
    description: Seconds of sampling for each case, in place of the suite's own.
  extra-packages:
    description: Python packages that the suite's hooks and commands need, as pip requirements. A file that it names is read from each side's own tree.

  # Reading another harness's results
  output-file-path:
    description: Another harness's results, read in place of running a suite. Files, folders or globs, one a line.
  tool:
    description: The harness that wrote `output-file-path`. Unset, the format is recognised.
  go-force-package-suffix:
    description: Add the package to a Go benchmark's name even where the name already mentions it.
    default: "false"

  # Comparing
  compare:
    description: "`paired` runs the base commit beside this one, `history` compares with stored runs, and `auto` pairs where it can."
    default: auto
  baseline:
    description: Compare with this tag or commit, or with `latest-release`, in place of the pull request's base or the last run.
  base-cache:
    description: A folder that keeps the base's build from one job to the next. Save it with `actions/cache`.
  bench-on:
    description: Take the suite for both sides of a paired comparison from `head`, `base` or a git ref.
  measure-all:
    description: Compare even the cases whose code and workload are the same on both sides.
    default: "false"
  tolerance:
    description: The change that is too small to matter, such as `2%`, for benchmarks that set none. Unset, it is 1%.

  # Forecasts, faults and culprits
  forecast:
    description: The GPU to forecast changed kernels for, such as `h100`, `a100` or a profile's file, or `none`. `auto` forecasts for an H100 the kernels that no GPU ran.
    default: auto
  sanitise:
    description: Look for races and bad accesses in changed kernels. Unset, that is done where the tools for it are installed.
  analysis-budget:
    description: Seconds after which the forecast and the sanitiser begin no further case.
    default: "300"
  bisect-budget:
    description: Seconds for finding the commit to blame, where a branch got slower over several. With `0` none is sought.
    default: "300"

  # Alerts and gates
  alert-threshold:
    description: The ratio above which a case is an alert, such as `150%`. Unset, a `slower` verdict is the alert.
  fail-threshold:
    description: The ratio above which `fail-on-alert` fails the step. Unset, it is `alert-threshold`.
  fail-on-alert:
    description: Fail the step on an alert, after storing and reporting.
    default: "false"
  fail-on-metrics:
    description: With `main`, a harness's further figures, such as allocations, may alert but never fail the step. Unset, it is `all`.
  fail-on-forecast:
    description: Fail the step where a kernel is forecast to be slower (over the threshold, if there is one), or its emulated output is wrong.
    default: "false"
  fail-on-finding:
    description: Fail the step where the sanitiser finds a fault that the base does not have.
    default: "false"
  accept-label:
    description: The pull request label by which a maintainer accepts a regression.
    default: accept-regression
  rules:
    description: The file that holds the `rules`. Unset, the suite or else `kernelwatch.yml`.
  issue-on-alert:
    description: Keep one issue that lists the default branch's regressions until they are mended.
    default: "false"
  webhook-url:
    description: An address to post to when the default branch has a regression. Keep it in a secret.

  # Reports
  comment-always:
    description: "`true` comments on pull requests and on pushed commits, `false` on neither. Unset, pull requests get a comment."
  comment-on-alert:
    description: Comment on the pull request or the commit when there is an alert.
    default: "false"
  alert-comment-cc-users:
    description: Who to mention when there is an alert, such as `@ada,@org/team`.
  comment-template:
    description: A Jinja template in the repository that replaces the comment's layout.
  summary-always:
    description: Write the report to the job summary. Unset, it is `true`.
  annotations:
    description: Show a regression's causes and the sanitiser's findings on their lines in the diff.
    default: "true"
  csv-path:
    description: Also write the results to this CSV file.
  html-path:
    description: Also write a self-contained report with plots to this HTML file.
  markdown-path:
    description: Also write the comment to this Markdown file.

  # History
  auto-push:
    description: Push the history. With `false` the commit is left on the checkout's local branch. Unset, it is `true`.
  save-data-file:
    description: With `false`, compare and report but store nothing.
    default: "true"
  store-branches:
    description: The branches whose runs are stored, as names or globs such as `main, release/*`. Unset, the default branch.
  gh-pages-branch:
    description: The branch that holds the history. It is created when missing.
    default: gh-pages
  benchmark-data-dir-path:
    description: The folder of that branch that holds the history and the charts.
    default: dev/bench
  gh-repository:
    description: Another repository to keep the history in, as `owner/name` or `github.com/owner/name`.
  gh-repository-token:
    description: The token for `gh-repository`. Unset, `github-token` is used, but never for another server.
  committer-name:
    description: The name on the history's commits.
    default: github-actions[bot]
  committer-email:
    description: The e-mail address on the history's commits.
    default: 41898282+github-actions[bot]@users.noreply.github.com
  skip-fetch-gh-pages:
    description: Build on the checkout's local history branch instead of fetching it, where `auto-push` is `false`.
    default: "false"
  external-data-json-path:
    description: Keep the history in this JSON file instead of a branch.
  keep-original-files:
    description: Store the files of `output-file-path` beside the history. With `report`, that input only names files to keep.
    default: "false"
  export-data-js:
    description: Keep an existing data.js up to date with the newest runs.
    default: "true"
  max-items-in-chart:
    description: How many of the newest runs a chart shows. Nothing is deleted.
  pages-url:
    description: The address at which the history's branch is served, for links to the charts. Unset, the GitHub Pages address.

  # Many jobs
  mode:
    description: "`full` does everything, `measure` only writes `results-path`, and `report` merges such files, comments and stores."
    default: full
  shard:
    description: Run one part of the suite, such as `2/4`.
  results-path:
    description: The folder or `.json` file that results are written to. With `report`, the files, folders or globs to read, one a line.
    default: kernelwatch-results
  expected-testbeds:
    description: With `report`, the `testbed` labels that must be present, separated by commas or lines.

outputs:
  verdict:
    description: "The first that holds of `failed`, `incomplete`, `slower`, `faster`, `unclear`, `same`, `incomparable`, `unchanged`, `new` and `empty`."
  cases:
    description: The number of results.
  slower:
    description: How many got slower.
  faster:
    description: How many got faster.
  unclear:
    description: How many could not be decided.
  failed:
    description: How many were wrong, crashed or timed out.
  alerts:
    description: How many raised an alert.
  missing:
    description: How many shards and expected testbeds sent no results.
  forecast-slower:
    description: How many cases are forecast to be slower on a GPU. No other output counts forecasts.
  findings:
    description: How many new faults the sanitiser found.
  results-path:
    description: The result file, relative to the workspace.

runs:
  using: docker
  image: Dockerfile
