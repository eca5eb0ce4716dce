# Python callables run in your own environment, so they take the host action: a container can't see it.
name: Python benchmarks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: write # to push the history to gh-pages
  pull-requests: write # to comment

jobs:
  cpu:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install numpy # and your own package, with -e, so that each side can import its own tree
      - uses: OWNER/kernelwatch/host@v1
        with:
          name: NumPy
          suite: python/kernelwatch.yml
          filter: moving_average

  gpu:
    # A fork's code stays off your own machine. Since a fork can edit this file, also require approval for
    # forks' workflows in the repository's settings.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, nvidia]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install numpy torch
      - uses: OWNER/kernelwatch/host@v1
        with:
          name: Triton
          suite: python/kernelwatch.yml
          filter: softmax
