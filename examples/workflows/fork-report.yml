# The second of two workflows; see fork-measure.yml. It takes effect once it is on the default branch.
# It has a write token, so it checks nothing out and treats the artifact as data.
name: Report

on:
  workflow_run:
    workflows: [Measure]
    types: [completed]

permissions:
  actions: read # to download the artifact
  contents: read # to read the history
  pull-requests: write # to comment

jobs:
  report:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        continue-on-error: true # the comment then says that the results are missing
        with:
          name: kernelwatch-results
          path: ${{ runner.temp }}/kernelwatch-results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: OWNER/kernelwatch@v1
        with:
          mode: report
          results-path: ${{ runner.temp }}/kernelwatch-results
