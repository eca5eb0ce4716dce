"""Which of a project's files a program's text comes from."""

import pytest

from bench.capture.matching import Match, Matcher
from bench.capture.project import Project
from tests.support.repositories import commit, write

KERNEL = "__kernel void add(__global int *x) {\n    x[0] += 1; // one more\n}\n"
HELPER = "int twice(int value) { return 2 * value; }\n"
ON_ONE_LINE = "__kernel void add(__global int *x) { x[0] += 1; }"


def parts(folder, source, ran_in="."):
    project, matcher = Project(folder, folder / "captured"), Matcher(source)
    for excerpt in project.excerpts(["add"]):
        matcher.offer(excerpt)
    return [
        " ".join(filter(None, [str(one.file.relative_to(folder)), one.extract, one.name]))
        if (one := isinstance(part, Match) and part.excerpt)
        else part
        for part in matcher.parts(project.files, folder / ran_in)
    ]


@pytest.mark.parametrize(
    ("files", "source", "expected"),
    [
        ({"a.cl": "\ufeff" + KERNEL.replace("\n", "\r\n")}, KERNEL, ["a.cl"]),
        ({"a.cl": "/* Licence */\n" + KERNEL}, ON_ONE_LINE, ["a.cl"]),
        ({"a.cl": KERNEL, "b.h": HELPER}, f"{HELPER}#define N 4\n{KERNEL}", ["b.h", "#define N 4\n", "a.cl"]),
        ({"a.cl": KERNEL.replace("1", "2")}, KERNEL, [KERNEL]),
        ({"a.cl": ON_ONE_LINE}, f"#define ALL {ON_ONE_LINE}\nALL", [f"#define ALL {ON_ONE_LINE}\nALL\n"]),
        ({"a.cpp": f'auto b = R"({HELPER})", a = R"x({KERNEL})x";'}, KERNEL, ["a.cpp c-string a"]),
        (
            {"a.opencl": f'R"({HELPER})"\n// split\nR"({KERNEL})"'},
            HELPER + KERNEL,
            ["a.opencl cpp-raw-string"],
        ),
        (
            {"a.c": f'const char *text = "{ON_ONE_LINE[:9]}"\n"{ON_ONE_LINE[9:]}";'},
            KERNEL,
            ["a.c c-string text"],
        ),
        ({"a.py": f'build(context, """{KERNEL}""")'}, KERNEL, ["a.py python-string add"]),
        ({"a.py": "def (: # __kernel", "build/a.cl": KERNEL, "src/a.cl": KERNEL}, KERNEL, ["src/a.cl"]),
        ({"a.h": f'auto text = R"({KERNEL})";', "src/a.cl": KERNEL}, KERNEL, ["src/a.cl"]),
        ({"captured/a.cl": KERNEL}, KERNEL, [KERNEL]),
    ],
)
def test_a_program_is_found_however_the_host_keeps_it(tmp_path, files, source, expected):
    assert parts(write(tmp_path, files), source) == expected


def test_of_equal_files_the_one_nearest_the_program_is_taken(tmp_path):
    assert parts(write(tmp_path, {"a/k.cl": KERNEL, "b/k.cl": KERNEL}), KERNEL, "b/run") == ["b/k.cl"]


def test_a_file_that_git_ignores_is_not_the_projects(tmp_path):
    commit(tmp_path, {".gitignore": "out/", "out/a.cl": KERNEL})
    assert parts(tmp_path, KERNEL) == [KERNEL]
