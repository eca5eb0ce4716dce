import pytest

from bench.suite.cases import Side, Tree
from bench.suite.expressions import Scope
from bench.suite.schema import Benchmark, Mistake, Source, Suite
from bench.suite.sources import read_code

CPP = r"""// "a quote in a comment
const char usage[] = R"(not a kernel)";
static const std::string blur_source{R"cl(
kernel void blur(global float *x) {}
)cl"};
const char *plain = "kernel void one() {\n" /* joined */
                    "\tprintf(\"1\"); }";
"""
PYTHON = '''"""Not a kernel."""
program = build("""
kernel void two() {}""")
TEMPLATE = f"kernel void three() {{ {body} }}"
'''


def extracted(folder, text, extract, name):
    (folder / "host").write_text(text)
    side = Side(Suite(), Tree(folder), Tree(folder))
    code = read_code(Benchmark(source=Source(["host"], extract, name)), Scope({}), side, ())
    return code.text.removeprefix('#line 1 "host"\n').rstrip()


@pytest.mark.parametrize(
    ("text", "extract", "name", "expected"),
    [
        (CPP, "cpp-raw-string", "blur_source", "\n\n\nkernel void blur(global float *x) {}"),
        (CPP, "cpp-raw-string", "blur", "\n\n\nkernel void blur(global float *x) {}"),
        (CPP, "c-string", "plain", "\n" * 5 + 'kernel void one() {\n\tprintf("1"); }'),
        (PYTHON, "python-string", "two", "\n\nkernel void two() {}"),
    ],
)
def test_one_literal_is_picked_by_name_and_keeps_its_lines(tmp_path, text, extract, name, expected):
    assert extracted(tmp_path, text, extract, name) == expected


@pytest.mark.parametrize(
    ("text", "extract", "name", "message"),
    [
        (CPP, "cpp-raw-string", "blur_sorce", "did you mean 'blur_source'"),
        (CPP + CPP, "c-string", "plain", "several strings named 'plain', on lines 6, 13"),
        (PYTHON, "python-string", "three", "has no string"),
        (CPP, "python-string", "plain", "is not Python"),
    ],
)
def test_a_name_that_picks_none_or_several_is_refused(tmp_path, text, extract, name, message):
    with pytest.raises(Mistake, match=message):
        extracted(tmp_path, text, extract, name)
