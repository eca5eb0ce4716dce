# Self-hosted AMD, Intel and NVIDIA machines, each with a suite and lit's tests, and one comment for them all.
# They run when the kernels change, or when a pull request has the label `run-perf-tests`. A fork's pull
# request runs only as that label is added; since a fork can edit this file, also require approval for forks'
# workflows in the repository's settings.
name: GPU benchmarks

on:
  push:
    branches: [main]
    paths: [kernels/**, kernelwatch.yml]
  pull_request:
    types: [opened, reopened, synchronize, labeled]

permissions:
  contents: read

jobs:
  decide:
    if: >-
      github.event_name == 'push' || github.event.label.name == 'run-perf-tests' ||
      (github.event.action != 'labeled' && github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    outputs:
      wanted: ${{ github.event_name == 'push' || contains(github.event.pull_request.labels.*.name, 'run-perf-tests') || steps.paths.outputs.changed == 'true' }}
    steps:
      - uses: actions/checkout@v7
        if: github.event_name == 'pull_request'
        with:
          persist-credentials: false
          fetch-depth: 2
      - id: paths
        if: github.event_name == 'pull_request'
        run: git diff --quiet HEAD^ HEAD -- kernels kernelwatch.yml || echo changed=true >> "$GITHUB_OUTPUT"

  measure:
    needs: decide
    if: needs.decide.outputs.wanted == 'true'
    strategy:
      fail-fast: false
      matrix:
        include:
          - vendor: amd
            device: gpu
            sycl: hip:gpu
          - vendor: intel
            device: level_zero:gpu;opencl:gpu # a SYCL selector; what isn't OpenCL is skipped
            sycl: level_zero:gpu
          - vendor: nvidia
            device: NVIDIA # part of a name
            sycl: cuda:gpu
    runs-on: [self-hosted, "${{ matrix.vendor }}"]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The host action, since a container action can't be given a GPU.
      - uses: OWNER/kernelwatch/host@v1
        with:
          mode: measure
          suite: kernelwatch.yml
          filter: ${{ vars.BENCHMARK_FILTER || '^(saxpy|sum)' }}
          device: ${{ matrix.device }}
          testbed: ${{ matrix.vendor }}
      - name: Run the performance tests
        if: ${{ !cancelled() }}
        continue-on-error: true # the next step reports a test that failed
        env:
          ONEAPI_DEVICE_SELECTOR: ${{ matrix.sycl }}
        run: lit --workers 1 --output lit.json tests/performance
      - uses: OWNER/kernelwatch/host@v1
        if: ${{ !cancelled() }}
        with:
          mode: measure
          output-file-path: lit.json
          testbed: ${{ matrix.vendor }}-lit
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }} # a wrong or crashed kernel is a result too
        with:
          name: kernelwatch-${{ matrix.vendor }}
          path: kernelwatch-results

  report:
    needs: measure
    if: ${{ !cancelled() && needs.measure.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the history to gh-pages
      pull-requests: write # to comment
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: kernelwatch-*
          merge-multiple: true
          path: kernelwatch-results
      - uses: OWNER/kernelwatch@v1
        with:
          mode: report
          expected-testbeds: amd, intel, nvidia, amd-lit, intel-lit, nvidia-lit
