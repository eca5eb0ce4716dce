"""Another server's refusals and races, in its own words."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.git.command import GitDeniedError, Remote
from bench.git.publishing import PushRefusedError
from bench.history.branch import HistoryBranch
from bench.history.place import Place, Publishing
from tests.support.gitea import serve_gitea
from tests.support.stored_runs import run_at


def test_gitea_takes_racing_jobs_and_the_second_ref_and_its_refusals_are_understood():
    with serve_gitea() as gitea:
        repository = gitea.create_repository()

        def publish(number, token=gitea.token):
            with HistoryBranch(Place(Remote(f"{gitea.url}/{repository}.git", token)), Publishing()) as branch:
                branch.publish([run_at(number)], lambda *_: None)
                assert branch.notices == []
                return branch.history.count()

        with ThreadPoolExecutor(3) as pool:
            assert sorted(pool.map(publish, range(3))) == [1, 2, 3]
        with pytest.raises(GitDeniedError):
            publish(3, gitea.read_only_token)
        gitea.call("POST", f"/repos/{repository}/branch_protections", {"rule_name": "gh-pages"})
        with pytest.raises(PushRefusedError, match="protected branch"):
            publish(3)
