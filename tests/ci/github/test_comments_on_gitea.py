import pytest

from bench.ci.comments import Stamp, upsert
from bench.ci.faults import ReadOnlyTokenError
from bench.ci.github.api import Api
from bench.ci.github.comments import GitHubThread
from tests.support.gitea import serve_gitea


def test_a_pull_requests_whole_life():
    with serve_gitea() as gitea:
        repository = gitea.create_repository()

        def add_file(name, **branches):
            content = {"content": "eAo=", "message": f"Add {name}\n\nWhy.", **branches}
            return gitea.call("POST", f"/repos/{repository}/contents/{name}", content)["commit"]["sha"]

        base = add_file("a")
        head = add_file("b", branch="main", new_branch="topic")
        number = gitea.open_pull_request(repository, "topic")["number"]
        label = gitea.call("POST", f"/repos/{repository}/labels", {"name": "perf-ok", "color": "#00aa00"})
        gitea.call("POST", f"/repos/{repository}/issues/{number}/labels", {"labels": [label["id"]]})

        def post(body, stamp, token=gitea.token):
            api = Api(gitea.api_url, repository, token)
            return upsert(GitHubThread.pull_request(api, number), "suite", body, stamp).action

        steps = [("first", Stamp(base)), ("second ×", Stamp(head)), ("late", Stamp(base))]
        assert [post(*step) for step in steps] == ["created", "updated", "superseded"]
        with pytest.raises(ReadOnlyTokenError):
            post("fork", Stamp(head), gitea.read_only_token)
        assert [each["body"].splitlines()[1:] for each in gitea.comments(repository, number)] == [
            ["second ×"]
        ]

        api = Api(gitea.api_url, repository, gitea.token)
        pull = api.find_pull_request(head, repository, "topic")
        assert (pull.number, pull.labels, pull.base_ref) == (number, ("perf-ok",), "main")
        commit = api.commit("refs/heads/topic")
        assert (commit.sha, commit.subject, commit.parents) == (head, "Add b", (base,))
