# A sweep over sizes on PoCL against a host baseline, with the table and the plots as an artifact.
# Copy ../suites/sweep.yml to benchmarks/sweep.yml. Nothing is stored, so the token only reads.
name: Sweep

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      filter:
        description: Run only the cases that match this regular expression
        type: string

permissions:
  contents: read

jobs:
  sweep:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/kernelwatch@v1
        with:
          name: Sweep
          suite: benchmarks/sweep.yml
          filter: ${{ inputs.filter }}
          compare: history
          save-data-file: false
          csv-path: sweep/results.csv
          html-path: sweep/plots.html
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # the other cases' results are of use even where one is wrong
        with:
          name: sweep
          path: sweep
