# The first of two workflows that let pull requests from forks get a comment; see fork-report.yml.
# The suite's code runs only in `measure`, whose token can do nothing but read.
name: Measure

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  measure:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/kernelwatch@v1
        with:
          mode: measure
          suite: kernelwatch.yml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # a wrong or crashed kernel is a result too
        with:
          name: kernelwatch-results
          path: kernelwatch-results

  # Nothing is stored under workflow_run, so pushes are stored from here.
  store:
    needs: measure
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: kernelwatch-results
          path: kernelwatch-results
      - uses: OWNER/kernelwatch@v1
        with:
          mode: report
