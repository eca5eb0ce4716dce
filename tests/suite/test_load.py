import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from bench.errors import InputError
from bench.limits import MAX_BYTES
from bench.suite import yaml_file
from bench.suite.load import find_suite, json_schema, load_suite, parse_shard
from tests.support.suites import SAXPY_SUITE

ROOT = Path(__file__).parents[2]


def load(tmp_path, content):
    path = tmp_path / "kernelwatch.yml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_suite(path, path.name).suite


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("local: 64", "locl: 64", 8, "saxpy: unknown key 'locl'; did you mean 'local'?"),
        ("benchmarks:", "benchmark:", 2, "unknown key 'benchmark'; did you mean 'benchmarks'?"),
        ("x: {type: float, shape", "x: {type: float, shap", 11, "did you mean 'shape'?"),
        ("{y: a * x + y}", "{y: {want: y, rtoll: 1}}", 13, "did you mean 'rtol'?"),
        ("local: 64", "global: 64", 8, "'global' is given twice, first on line 7"),
        ("version: 1", "version: 2", 1, "version should be 1, not 2"),
        ("local: 64", "timeout: soon", 8, "timeout must be a number, not 'soon'"),
        ("local: 64", "timeout: -1", 8, "timeout must be over 0"),
        ("local: 64", "tolerance: 2", 8, "tolerance must be a percentage, such as 2%, not 2"),
        ("local: 64", "tolerance: much", 8, "tolerance must be a percentage"),
        ("local: 64", "requires: [double]", 8, "unknown requirement 'double'; choose from fp64"),
        ("local: 64", "cover: 64", 8, "'global' and 'cover' exclude each other"),
        ("local: 64", "tool: pytest", 8, "'tool' has no meaning beside 'kernel'"),
        ("local: 64", "params: {n: 1}", 8, "'n' is in both params and matrix"),
        ("local: 64", "inputs: {}", 8, "'call' is missing from inputs"),
        ("    global: n\n", "", 3, "one of these keys is needed: global, cover, groups"),
        ("    source: saxpy.cl\n", "", 3, "'source' is missing"),
        ("a: 2.0", "a: {type: float}", 10, "'a' needs a 'shape' to be a buffer, or a 'value'"),
        ("a: 2.0", "a:", 10, "not empty"),
        ("a * x + y", "maximum(x, 0)", 13, "quote an expression that holds a comma"),
        ("    local: 64", "\tlocal: 64", 8, "indent with spaces"),
        ("version: 1", "version:\u00a01", 2, "non-breaking spaces"),
        ("a: 2.0", "a: !!python/name:os.system", 10, "not valid YAML"),
    ],
)
def test_a_mistake_names_its_line_and_its_cure(tmp_path, old, new, line, message):
    with pytest.raises(InputError) as raised:
        load(tmp_path, SAXPY_SUITE.replace(old, new))
    assert str(raised.value).startswith(f"kernelwatch.yml:{line}: ")
    assert message in str(raised.value)


@pytest.mark.parametrize("content", ["", "# later\n", "version: 1\nbenchmarks:\n", "benchmarks: {}"])
def test_an_empty_suite_is_a_mistake(tmp_path, content):
    with pytest.raises(InputError, match=r"kernelwatch.yml:\d: the suite is empty"):
        load(tmp_path, content)


def test_scalars_are_read_as_in_yaml_1_2(tmp_path):
    suite = load(tmp_path, SAXPY_SUITE + "    params: {tiny: 1e-5, on: off, ten: 010, day: 2026-01-02}\n")
    assert suite.benchmarks["saxpy"].params == {"tiny": 1e-5, "on": "off", "ten": 10, "day": "2026-01-02"}


@pytest.mark.parametrize(
    "saved",
    [
        SAXPY_SUITE.replace("\n", "\r\n").encode(),
        SAXPY_SUITE.encode("utf-8-sig"),
        SAXPY_SUITE.encode("utf-16"),
    ],
)
def test_a_file_saved_on_windows_is_the_same_suite(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, SAXPY_SUITE)


def test_a_merge_may_override_what_it_takes(tmp_path):
    suite = load(tmp_path, SAXPY_SUITE.replace("saxpy:", "saxpy: &s") + "  wide: {<<: *s, local: 128}\n")
    assert (suite.benchmarks["wide"].local, suite.benchmarks["wide"].kernel) == (128, "saxpy")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: " + "[" * 65 + "]" * 65, "nested deeper than the limit of 64"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "contains itself"),
        (
            "a0: &a0 [1, 1]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60)),
            "more than the limit of 1,000,000 values",
        ),
        (b"benchmarks: caf\xe9", "not a YAML file in UTF-8"),
    ],
    ids=["deep", "bottomless", "cyclic", "exploding", "latin-1"],
)
def test_a_file_past_the_limits_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "big.yml").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 256 MB"):
        load_suite(tmp_path / "big.yml", "big.yml")


def test_a_suite_that_is_not_there_gets_the_nearest_name(tmp_path):
    (tmp_path / "kernelwatch.yaml").touch()
    with pytest.raises(InputError, match=r"did you mean '.*kernelwatch.yaml'"):
        find_suite(str(tmp_path / "kernelwatch.yml"))
    with pytest.raises(InputError, match="did you mean 'builtin:quick'"):
        find_suite("builtin:quik")


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "a/b", "1/0"])
def test_a_shard_must_be_one_of_its_total(text):
    with pytest.raises(InputError, match="must be I/N"):
        parse_shard(text)


def test_the_published_schema_and_the_manuals_keys_are_current():
    done = subprocess.run([sys.executable, ROOT / "scripts/write-schema", "--check"], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "path", [*ROOT.glob("bench/suites/*.yml"), ROOT / "examples/kernelwatch.yml"], ids=lambda p: p.name
)
def test_the_schema_takes_our_suites_and_refuses_an_unknown_key(path):
    data = yaml_file.YamlFile(path, path.name).data
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.validate(data)
    next(iter(data["benchmarks"].values()))["locl"] = 1
    assert not validator.is_valid(data)
