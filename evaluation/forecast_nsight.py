"""Record Nsight Compute's counters for each CUDA variant of the forecast's corpus. Needs `ncu` and the card.

    python -m evaluation.forecast_nsight h100

Nsight replays a kernel several times and empties the caches before each, so DRAM's bytes are a cold launch's.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

from bench.backends.kernel.plan import Plan
from bench.backends.kernel.problem import Problems
from bench.backends.kernel.trial import Trial
from evaluation.forecast_pairs import CORPUS, FITTING, SET_ASIDE, kernels, write_by_variant

METRICS = {
    "load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "shared_load_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "shared_store_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
    "shared_load_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum",
    "shared_store_conflicts": "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum",
    "l1_wavefronts": "l1tex__data_pipe_lsu_wavefronts.sum",
    "instructions": "smsp__inst_executed.sum",
    "thread_instructions": "smsp__thread_inst_executed.sum",
    "l2_read_sectors": "lts__t_sectors_srcunit_tex_op_read.sum",
    "l2_write_sectors": "lts__t_sectors_srcunit_tex_op_write.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
    "registers": "launch__registers_per_thread",
}
_ENGINE_KERNELS = ("hold", "trivial", "flush", "fill", "compare")


def counters_file(device: str, part: str) -> Path:
    return CORPUS / part / f"nsight-{device}.json"


def launch_all(parts: list[str]) -> None:
    """Executes each variant once, and prints its part and name for each of its launches."""
    from bench.backends.cuda.device import CudaDevice

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        device = CudaDevice(0, scratch)
        for part in parts:
            for kernel in (kernel for kernel in kernels(part) if kernel.language == "CUDA"):
                problems = Problems(device)
                for variant in kernel.variants.values():
                    with mock.patch.object(device, "launch", wraps=device.launch) as launch:
                        Trial(Plan(*variant.load(scratch), device, scratch, problems=problems)).run_once()
                    print(f"{part} {variant.name}\n" * launch.call_count, end="", flush=True)


def record(device: str, parts: list[str]) -> None:
    with tempfile.NamedTemporaryFile("r") as log:
        options = [
            "--csv",
            "--page=raw",
            "--print-units=base",
            "--clock-control=none",
            f"--log-file={log.name}",
        ]
        options += [f"--metrics={','.join(METRICS.values())}"]
        options += [f"--kernel-name=regex:^(?!({'|'.join(_ENGINE_KERNELS)})$)"]
        program = [sys.executable, "-m", "evaluation.forecast_nsight", device, "--launch", "--part", *parts]
        finished = subprocess.run(["ncu", *options, *program], stdout=subprocess.PIPE, text=True)
        lines = Path(log.name).read_text().splitlines()
    if finished.returncode:
        sys.exit("\n".join(lines))
    _units, *rows = csv.DictReader(line for line in lines if line.startswith('"'))
    found: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for launch, row in zip(finished.stdout.splitlines(), rows, strict=True):
        part, name = launch.split()
        counters = found[part].setdefault(name, dict.fromkeys(METRICS, 0))
        for key, metric in METRICS.items():
            value = round(float(row[metric].replace(",", "")))
            counters[key] = max(counters[key], value) if key == "registers" else counters[key] + value
    for part, records in found.items():
        write_by_variant(counters_file(device, part), records)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("device", help="a name for the card, such as h100")
    parser.add_argument("--part", nargs="+", choices=[FITTING, SET_ASIDE], default=[FITTING, SET_ASIDE])
    parser.add_argument("--launch", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.launch:
        launch_all(arguments.part)
    else:
        record(arguments.device, arguments.part)
