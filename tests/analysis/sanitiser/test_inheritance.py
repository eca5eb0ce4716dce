import pytest

from bench.analysis.ptx.syntax import Place
from bench.analysis.sanitiser.defects import Defect
from bench.analysis.sanitiser.inheritance import inherited
from bench.model import FindingKind

BASE = ["int i = id;", "y[i] = x[i + 1];", "z[i] = 0;"]


def defect(line, subject="x", kind=FindingKind.OUT_OF_BOUNDS, file="k.cl"):
    return Defect(kind, Place(file, line), subject, "")


@pytest.mark.parametrize(
    ("head", "ours", "old"),
    [
        (["// moved down", "", *BASE], [defect(4)], [4]),
        ([BASE[0], "out[i] = 2 * in[i + 1];", BASE[2]], [defect(2, "in")], [2]),
        ([BASE[2], BASE[0], "", "", f"    {BASE[1]}"], [defect(5)], [5]),
        (BASE, [defect(2, file="renamed.cl")], [2]),
        (BASE, [defect(2, kind=FindingKind.RACE)], []),
        (BASE, [defect(3)], []),
        ([*BASE, BASE[1]], [defect(2), defect(4)], [2]),
    ],
    ids=["shifted", "edited", "moved", "file renamed", "another kind", "another line", "a second copy"],
)
def test_a_defect_is_the_bases_if_it_is_on_the_line_that_the_bases_became(tmp_path, head, ours, old):
    for side, file, lines in (("base", "k.cl", BASE), ("head", ours[0].place.file, head)):
        (tmp_path / side).mkdir()
        (tmp_path / side / file).write_text("\n".join(lines))
    found = inherited(ours, [defect(2)], tmp_path / "head", tmp_path / "base")
    assert [one.place.line for one in found] == old
