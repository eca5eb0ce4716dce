#!/usr/bin/env bash
# Find a Python that is new enough, without changing which one the job's other steps get.
set -eu
for python in ${KERNELWATCH_PYTHON:+"$KERNELWATCH_PYTHON"} python3 python python3.{14,13,12,11} \
  "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/{bin/python3,python.exe}; do
  if "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    exec "$python" -I "${0%.sh}.py"
  fi
done
echo "::error title=Kernelwatch::The host action needs Python 3.11 or later with venv." \
  "Install python3 and python3-venv, add actions/setup-python, or name one in KERNELWATCH_PYTHON."
exit 3
