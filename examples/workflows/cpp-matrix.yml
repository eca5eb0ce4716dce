# A C++ library on every distribution, compiler and back end. Each build leaves a folder of Google Benchmark
# files. One job then comments, and stores the runs of `develop` in a separate results repository.
name: Benchmarks

on:
  push:
    branches: [develop]
  pull_request:
    branches: [develop]
  workflow_call:
    secrets:
      RESULTS_TOKEN:
        description: May write to the contents of the results repository
        required: false

permissions:
  contents: read

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        distro: [debian, ubuntu]
        compiler: [g++, clang++]
        backend: [serial, openmp]
    runs-on: ubuntu-latest
    container: ${{ matrix.distro }}:latest
    timeout-minutes: 60
    env:
      LEG: ${{ matrix.distro }}-${{ matrix.compiler }}-${{ matrix.backend }}
    steps:
      # Before the checkout, which needs git. The host action needs Python.
      - name: Install the toolchain
        run: |
          apt-get update
          apt-get install --yes ca-certificates ccache clang cmake g++ git libbenchmark-dev libomp-dev make python3-venv
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/cache@v6
        with:
          path: .ccache
          key: ccache-${{ env.LEG }}-${{ github.sha }}
          restore-keys: ccache-${{ env.LEG }}-
      - name: Build and run the benchmarks
        env:
          CXX: ${{ matrix.compiler }}
          BACKEND: ${{ matrix.backend }}
        run: |
          export CCACHE_DIR="$PWD/.ccache"
          cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DBACKEND="$BACKEND"
          cmake --build build --parallel "$(nproc)"
          mkdir build/results
          for program in build/benchmarks/*_bench; do
            "$program" --benchmark_repetitions=5 --benchmark_out="build/results/$LEG-$(basename "$program").json"
          done
      - uses: OWNER/kernelwatch/host@v1
        with:
          mode: measure
          output-file-path: build/results
          testbed: ${{ env.LEG }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: kernelwatch-${{ strategy.job-index }}
          path: kernelwatch-results
      - uses: actions/upload-artifact@v7
        with:
          name: originals-${{ strategy.job-index }}
          path: build/results

  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read # to find the commit's ancestors
      pull-requests: write # to comment
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: kernelwatch-*
          merge-multiple: true
          path: kernelwatch-results
      - uses: actions/download-artifact@v8
        with:
          pattern: originals-*
          merge-multiple: true
          path: originals
      - uses: OWNER/kernelwatch@v1
        with:
          mode: report
          keep-original-files: true
          output-file-path: originals
          expected-testbeds: |
            debian-g++-serial, debian-g++-openmp, debian-clang++-serial, debian-clang++-openmp
            ubuntu-g++-serial, ubuntu-g++-openmp, ubuntu-clang++-serial, ubuntu-clang++-openmp
          store-branches: develop
          gh-repository: ${{ github.repository }}-results
          gh-repository-token: ${{ secrets.RESULTS_TOKEN }} # contents: write, on that repository alone
