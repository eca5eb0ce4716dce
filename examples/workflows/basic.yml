# Pushes to main build the history and the charts. Each pull request gets one comment.
name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: write # to push the history to gh-pages
  pull-requests: write # to comment

jobs:
  benchmark:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/kernelwatch@v1
        with:
          suite: kernelwatch.yml
