# CUDA kernels. Every pull request is compiled and forecast on a free runner, which needs no GPU and no toolkit.
# The repository's own branches are also checked and timed on a runner that has a card.
name: CUDA benchmarks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: write # to push the history to gh-pages
  pull-requests: write # to comment

jobs:
  forecast:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/kernelwatch@v1
        with:
          name: CUDA forecast
          suite: suites/cuda.yml
          forecast: h100

  measure:
    # A fork's code stays off your own machine. Since a fork can edit this file, also require approval for
    # forks' workflows in the repository's settings.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, nvidia]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/kernelwatch/host@v1 # a container action can't be given a GPU
        with:
          name: CUDA
          suite: suites/cuda.yml
          device: cuda:0 # without a card the step fails, and does not just skip the timing
