# A Julia package, twice over: results that another CI system measured, held against the history,
# and the pull request against its base on one runner. Copy ../suites/julia.yml to kernelwatch.yml.
name: Benchmarks

on:
  push:
    branches: [main]
    paths: [Project.toml, "benchmark/**", "ext/**", "src/**", kernelwatch.yml]
  pull_request:
    paths: [Project.toml, "benchmark/**", "ext/**", "src/**", kernelwatch.yml]

permissions: {}

jobs:
  history:
    # A pull request's event has no commit message, so its title stands in.
    if: ${{ !contains(github.event.head_commit.message || github.event.pull_request.title, '[skip benchmarks]') }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: write # to push the history to gh-pages
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Wait for the other CI system's combined BenchmarkTools file
        env:
          URL: ${{ vars.BENCHMARK_RESULTS_URL }}/${{ github.event.pull_request.head.sha || github.sha }}.json
        run: curl --fail --location --retry 120 --retry-delay 30 --retry-all-errors --output combined.json "$URL"
      - uses: OWNER/kernelwatch@v1
        with:
          name: Julia benchmarks
          tool: julia
          output-file-path: combined.json
          benchmark-data-dir-path: benchmarks
          alert-threshold: 150%
          comment-always: true
          comment-on-alert: true
          summary-always: true
          auto-push: ${{ github.event_name != 'pull_request' }}

  paired:
    if: ${{ github.event_name == 'pull_request' && !contains(github.event.pull_request.title, '[skip benchmarks]') }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read # to fetch the base
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: julia-actions/setup-julia@v3
        with:
          version: "1"
      # The host action, since a container action would not see this job's Julia.
      - uses: OWNER/kernelwatch/host@v1
        with:
          name: Julia base against head
          suite: kernelwatch.yml
          compare: paired
          bench-on: head # both sides run the pull request's benchmarks
          benchmark-data-dir-path: benchmarks
