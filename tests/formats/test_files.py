import json

import pytest

from bench.document import write_document
from bench.errors import InputError
from bench.formats import find_files, read_runs
from bench.limits import MAX_BYTES
from tests.support.result_files import SAMPLES, read_results, text_of, values

SAMPLE_FILES = sorted(path for path in SAMPLES.iterdir() if path.suffix not in (".md", ""))
BUILD_LOG = b'[ 50%] Building caf\xe9.o\n{"level": "info"}\n{"unfinished\n[INFO] done\n'


def in_colour(content):
    return b"".join(b"\x1b[1;32m" + line + b"\x1b[0m\n" for line in content.splitlines())


@pytest.mark.parametrize("sample", SAMPLE_FILES, ids=lambda path: path.name)
def test_a_file_as_people_have_it_reads_like_a_clean_one(read, sample):
    clean = sample.read_bytes()
    expected = read(clean)
    assert read(clean.replace(b"\n", b"\r\n")) == expected
    assert read(b"\xef\xbb\xbf" + clean) == expected
    assert read(in_colour(clean)) == expected
    assert read(clean.rstrip()) == expected
    assert read(BUILD_LOG + clean + b"\nmake: Leaving directory\n") == expected


@pytest.mark.parametrize(
    "sample", [path for path in SAMPLE_FILES if path.suffix == ".json"], ids=lambda path: path.name
)
def test_json_cut_anywhere_is_refused_with_a_position(read, sample):
    whole = sample.read_bytes().rstrip()
    for end in range(10, len(whole), len(whole) // 15):
        with pytest.raises(InputError, match=r"results:\d+:\d+: "):
            read(whole[:end])


def test_a_second_document_that_is_cut_short_spoils_the_first(read):
    whole = (SAMPLES / "googlecpp.json").read_bytes()
    with pytest.raises(InputError, match="cut short"):
        read(whole + whole[: whole.index(b"real_time")])


@pytest.mark.parametrize(
    ("content", "tool", "message"),
    [
        ("", None, "the file is empty"),
        ("<html>404</html>", None, "results:1: no benchmark results in this file, which begins '<html>"),
        ({"name": "package"}, "pytest", "tool 'pytest' reads the JSON of pytest's --benchmark-json"),
        ("BenchmarkA-4 5 1 ns/op\n", "jmh", "but this looks like go"),
        ("BenchmarkA-4 5 1 ns/op\n", "golang", "unknown tool 'golang'"),
        ("name,value,unit\na,1,s\n".encode("utf-16"), None, "not UTF-8"),
        ("name,value,unit\ncafé,1,s\n".encode("latin-1"), None, "not UTF-8"),
        ({"context": {}, "benchmarks": []}, None, "lists no benchmarks"),
        ("window.BENCHMARK_DATA = {}", None, "this is a history"),
        ('{"a":' * 101 + "1" + "}" * 101, None, "nested more than 100 levels"),
        pytest.param('{"a":' * 100_000, None, "nested more than 100 levels", id="very deep"),
        pytest.param('{"a":' + "9" * 5000 + "}", None, "thousands of digits", id="long number"),
    ],
)
def test_a_foreign_file_is_refused_with_the_cause(read, content, tool, message):
    with pytest.raises(InputError, match=message):
        read(content, tool=tool)


def test_a_file_over_the_limit_is_refused_unread(write):
    path = write("")
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 256 MB"):
        read_runs([str(path)])


@pytest.mark.parametrize(
    "filler", ["a", " ", "1", "-1", " x 1", ": 1", '"', ",", "\n[", '\n{"', "\x1b[", " ..."]
)
def test_huge_repetitive_lines_do_not_stall_any_pattern(read, filler):
    # At this length a pattern that backtracks quadratically takes minutes, not milliseconds.
    lines = [
        f"{start}{filler * (100_000 if filler[0] != chr(10) else 5000)}!\n"
        for start in ("Benchmark_", "SUCCESS ", "")
    ]
    assert values(read("".join(lines) + "BenchmarkA-4 5 1 ns/op\n")) == {"BenchmarkA": 1e-9}


def test_paths_folders_globs_and_lines_name_each_file_once(write, tmp_path):
    wanted = [write("", name) for name in ("out/a.json", "out/deep/b.csv", "c[1].txt", "d.bench")]
    write("", "out/plot.png")
    write("", "out/.cache/e.json")
    lines = f"{tmp_path}/out\n\n  {tmp_path}/c[1].txt\n{tmp_path}/**/a.json"
    assert find_files([lines, f"{tmp_path}/*.bench"]) == wanted


def test_a_pattern_that_matches_nothing_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"\*.json: no such file"):
        find_files([str(SAMPLES / "go.txt"), f"{tmp_path}/*.json"])


def test_with_a_tool_a_folder_gives_only_that_tools_kind_of_file(write, tmp_path):
    write((SAMPLES / "benchmarkdotnet.json").read_bytes(), "report.json")
    write("Method,Mean\n", "report.csv")
    assert len(values(read_results(tmp_path, tool="benchmarkdotnet"))) == 3


@pytest.mark.parametrize(
    ("tool", "chosen", "other"),
    [
        (None, "plain.csv", "catch2.xml"),
        ("catch2", "catch2.txt", "catch2.xml"),
        ("googlecpp", "googlecpp.json", "googlecpp.txt"),
    ],
)
def test_results_that_a_folder_passes_over_are_mentioned(write, tmp_path, tool, chosen, other):
    write(text_of(chosen), chosen)
    write("<testsuites/>", "junit.xml")
    path = write(text_of(other), other)
    [run] = read_runs([str(tmp_path)], tool=tool)
    assert run.notes[-1].startswith(f"{path}: left out")
    runs = read_runs([str(tmp_path), str(path)], tool=tool)
    assert not any("another ending" in note for run in runs for note in run.notes)
    assert sum(len(run.results) for run in runs) > len(run.results)


def test_namesakes_in_files_that_name_no_program_are_told_apart_by_file(write):
    files = [
        write(f"name,value,unit\nsum,{time},s\n", name) for name, time in (("cpu.csv", 9), ("gpu.csv", 1))
    ]
    assert values(read_results(*files)) == {"sum (cpu.csv)": 9, "sum (gpu.csv)": 1}


def test_files_repeat_each_other_only_from_one_program_in_one_folder(write, tmp_path):
    for name, program, time in (("gcc/1", "a", 1), ("gcc/2", "a", 3), ("gcc/3", "b", 5), ("clang/1", "a", 7)):
        entry = {"name": "sum", "real_time": time, "time_unit": "s"}
        write({"context": {"executable": f"build/{program}"}, "benchmarks": [entry]}, f"{name}.json")
    assert values(read_results(tmp_path)) == {"sum (a, gcc)": 2, "sum (b, gcc)": 5, "sum (a, clang)": 7}


@pytest.mark.parametrize(
    "sample",
    ["cargo.txt", "criterion_rs.txt", "custom.json", "divan.txt", "iai.txt", "jmh.json", "pytest.json"],
)
def test_two_runs_in_one_file_are_merged_only_with_a_note(write, sample):
    def notes(times):
        [run] = read_runs([str(write(((SAMPLES / sample).read_bytes() + b"\n") * times))])
        return [note for note in run.notes if "read as repetitions" in note]

    assert (len(notes(1)), len(notes(2))) == (0, 1)


def test_our_own_json_reads_back_whole_and_takes_a_suite_and_label(tmp_path):
    runs = read_runs([str(SAMPLES / "nvbench.json")])
    write_document(runs, path := tmp_path / "ours.json")
    assert read_runs([str(path)]) == runs
    [renamed, _] = read_runs([str(path)], suite="Kernels", label="a100")
    assert (renamed.suite, renamed.testbed.id) == ("Kernels", f"a100@{runs[0].testbed.fingerprint}")


def test_read_writes_json_and_exits_1_for_an_error_row(kernelwatch, tmp_path):
    done = kernelwatch("read", SAMPLES / "cargo.txt", "--json", "out.json")
    assert done.returncode == 1
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert [(one["name"], one["status"]) for one in results[:2]] == [("broken", "error"), ("empty", "ok")]


def test_one_bad_file_exits_2_and_writes_nothing(kernelwatch, write, tmp_path):
    done = kernelwatch("read", SAMPLES / "go.txt", write('{"context": {', "cut.json"), "--json", "out.json")
    assert done.returncode == 2
    assert "cut.json:1:14: the JSON is cut short" in done.stderr
    assert not (tmp_path / "out.json").exists()
