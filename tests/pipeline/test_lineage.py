import pytest

from bench.git.checkout import Checkout
from bench.git.command import Remote
from bench.model import Commit
from bench.pipeline.lineage import Event, Kind, Lineage
from tests.support.git_server import GitServer
from tests.support.repositories import commit, git


@pytest.mark.parametrize("base_is_gone", [False, True])
def test_a_shallow_checkout_fetches_its_past_once_however_many_legs_ask(tmp_path, base_is_gone):
    source, root = tmp_path / "source", tmp_path / "workspace"
    base, skipped, head = (commit(source, {"kernel.cl": str(number)}) for number in range(3))
    git(tmp_path, "clone", "--quiet", "--template=", "--depth=1", source.as_uri(), root)
    asked, expected = ("1" * 40, []) if base_is_gone else (base, [head, skipped])

    with GitServer(tmp_path / "server") as server, Checkout(root, Remote(server.create())) as checkout:
        git(source, "push", "--quiet", "--mirror", server.folder("owner/repo"))
        lineage = Lineage(Event(kind=Kind.PUSH, commit=Commit(sha=head), branch="main"), checkout)
        assert lineage.since(asked) == expected
        requests = len(server.requests)

        assert lineage.since(asked) == expected
        assert len(server.requests) == requests > 0
