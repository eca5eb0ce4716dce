# A sweep over sizes on Linux and Windows against a host baseline, with the table and the plots as an artifact.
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

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # In an administrator's process, OpenCL finds its drivers through the registry alone.
      - name: Install Intel's OpenCL runtime for CPUs
        shell: pwsh
        run: |
          python -m pip install --prefix "$env:RUNNER_TEMP\opencl" intel-opencl-rt
          $libraries = "$env:RUNNER_TEMP\opencl\Library\bin"
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "$libraries\intelocl64.dll" /t REG_DWORD /d 0 /f
          Add-Content $env:GITHUB_PATH $libraries
      # The host action, since container actions run on Linux alone.
      - uses: OWNER/kernelwatch/host@v1
        with:
          name: Sweep
          testbed: windows
          suite: benchmarks/sweep.yml
          filter: ${{ inputs.filter }}
          compare: history
          save-data-file: false
          csv-path: sweep/results.csv
          html-path: sweep/plots.html
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: sweep-windows
          path: sweep
