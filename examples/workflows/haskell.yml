# A Haskell library on several compilers, with a CPU and a GPU back end. Criterion and tasty-bench both
# take --csv, and Kernelwatch recognises either file. Pull requests never reach the GPU machine.
name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: write # to push the history to gh-pages, and to comment on a commit
  pull-requests: write # to comment

jobs:
  benchmark:
    strategy:
      fail-fast: false
      matrix:
        ghc: ["9.8", "9.10"]
        backend: [cpu, gpu]
        exclude:
          - backend: ${{ github.event_name == 'pull_request' && 'gpu' || 'none' }}
    runs-on: ${{ matrix.backend == 'gpu' && 'self-hosted' || 'ubuntu-latest' }}
    timeout-minutes: 90
    env:
      BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: haskell-actions/setup@v2
        with:
          ghc-version: ${{ matrix.ghc }}
      - name: Build
        run: cabal build --enable-benchmarks "bench-$BACKEND"
      - name: Run the benchmarks
        timeout-minutes: 20
        run: cabal bench "bench-$BACKEND" --benchmark-option=--csv="$PWD/results.csv"
      # The host action, since the GPU machine may have no Docker.
      - uses: OWNER/kernelwatch/host@v1
        with:
          output-file-path: results.csv
          testbed: ghc-${{ matrix.ghc }}-${{ matrix.backend }}
          alert-threshold: 130%
          comment-on-alert: true
