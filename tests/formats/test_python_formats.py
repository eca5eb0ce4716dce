import shutil

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from tests.support.result_files import SAMPLES, read_results, statuses, text_of, values


def test_asv_folder_gives_each_combination_with_its_stated_unit():
    results = read_results(SAMPLES / "asv")
    assert statuses(results) == {
        "grid.Sum.time_sum(64, tuple)": "error",
        "grid.Sum.time_sum(512, tuple)": "skipped",
        "grid.time_broken": "error",
    }
    first = results["grid.Sum.time_sum(64, list)", "time"]
    assert (first.value, first.low, len(first.samples)) == (pytest.approx(3.065e-6), 2.703e-6, 3)
    assert values(results, "memory") == {"grid.mem_list": 2104, "grid.peakmem_list": 35790848}
    assert results["grid.track_rows", "rows/s"].better == "higher"


def test_asv_console_gives_the_cases_of_its_file():
    console, file = read_results(SAMPLES / "asv.txt"), read_results(SAMPLES / "asv")
    assert statuses(console) == statuses(file)
    assert list(values(console)) == list(values(file))
    assert values(console)["grid.Sum.time_sum(512, list)"] == 10.4e-6
    assert values(console, "memory") == {"grid.mem_list": 2100, "grid.peakmem_list": 35.8e6}


def test_asv_console_table_of_one_parameter(read):
    table = ["===== =======", "  n", "----- -------", "  64   3±0ms", " 512    1.5m", "===== ======="]
    text = "[50.00%] ··· a.time_b   ok\n[50.00%] ··· " + f"\n{' ' * 13}".join(table) + "\n"
    assert values(read(text)) == {"a.time_b(64)": 0.003, "a.time_b(512)": 90}


def test_asv_results_of_two_commits_are_not_merged(tmp_path):
    folder = shutil.copytree(SAMPLES / "asv", tmp_path / "results")
    [file] = folder.glob("*/8c*.json")
    file.with_name("other.json").write_text(file.read_text().replace("8c8a0ed1", "00000000"))
    with pytest.raises(InputError, match="several commits"):
        read_results(folder)


def test_triton_gives_a_case_for_each_line_and_size_in_its_labels_unit():
    results = read_results(SAMPLES / "triton.txt")
    assert values(results) == {
        "matmul/Triton[M=256,dtype=fp16]": 0.256e-3,
        "matmul/cuBLAS[M=256,dtype=fp16]": 0.512e-3,
        "matmul/Triton[M=512,dtype=fp8]": 0.512e-3,
        "matmul/cuBLAS[M=512,dtype=fp8]": None,
    }
    result = results["vector-add/Torch native[size=1048576]", "bandwidth"]
    assert (result.value, result.better, result.axes) == (1280.5e9, "higher", {"size": 2**20})


def test_triton_csv_gives_the_same_series_as_its_table(write):
    saved = read_results(write(text_of("triton.csv"), "vector-add.csv"))
    assert saved == {key: one for key, one in read_results(SAMPLES / "triton.txt").items() if "add" in key[0]}


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("mm:\n       M      N  cuBLAS  Triton\n0  256.0  512.0    4.25     5.0\n", None),
        ("M,N,cuBLAS,Triton\n256.0,512.0,4.25,5.0\n", "triton"),
    ],
)
def test_older_triton_states_no_unit_so_no_direction_is_guessed(write, text, tool):
    [run] = read_runs([str(write(text, "mm.csv"))], tool=tool)
    assert [(one.name, one.value, one.better) for one in run.results] == [
        ("mm/cuBLAS[M=256,N=512]", 4.25, "unknown"),
        ("mm/Triton[M=256,N=512]", 5, "unknown"),
    ]
    assert "`better`" in run.notes[0]


def test_triton_table_that_pandas_shortened_is_refused(read):
    with pytest.raises(InputError, match="pandas left out a part"):
        read("mm:\n       M  ...  Triton\n0  256.0  ...     5.5\n")
