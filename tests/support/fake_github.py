"""The part of GitHub's API that Kernelwatch uses, on loopback, with what Gitea cannot stand in for:
pages, the size limit, Apps' tokens, commit comments, rate limits and faults.
"""

import itertools
import json
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qsl, urlencode, urlsplit

FORBIDDEN = 403, {"message": "Resource not accessible by integration"}
NOT_FOUND = 404, {"message": "Not Found"}
TOO_LONG = 422, {"message": "Validation Failed", "errors": [{"message": "maximum is 65536 characters"}]}


@dataclass
class Fault:
    """Answers the next requests that match, in place of GitHub."""

    request: str = ""
    """A regular expression for `VERB /path`."""
    status: int | str = 500
    """Or `drop` to close the connection, or `hang` to say nothing."""
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    times: int = 1
    takes_effect: bool = False


class FakeGitHub:
    repository = "acme/kernels"
    token = "ghs_workflow"
    read_only_token = "ghs_fork"
    app_token = "ghs_app"
    personal_token = "ghp_personal"

    def __init__(self) -> None:
        self.logins = {
            self.token: "github-actions[bot]",
            self.read_only_token: "github-actions[bot]",
            self.app_token: "perf-app[bot]",
            self.personal_token: "maintainer",
        }
        self.pulls = {}
        self.commits = {}
        """What `GET /commits` gives, by ref."""
        self.comments = []
        """Oldest first. `thread` is `issues/NUMBER` or `commits/SHA`."""
        self.issues = []
        self.release = None
        """The latest one's tag."""
        self.pages = None
        """What `GET /pages` gives."""
        self.requests = []
        self.faults = []
        self._ids = itertools.count(1001)
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self) -> Self:
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def add_pull(
        self,
        number: int,
        head_sha: str,
        labels: Sequence[str] = (),
        head_repository: str | None = None,
        head_branch: str = "topic",
        base: str = "main",
        base_sha: str = "",
        merged: bool = False,
    ) -> None:
        source = head_repository or self.repository
        self.pulls[number] = {
            "number": number,
            "state": "closed" if merged else "open",
            "merged_at": "2026-01-01T00:00:00Z" if merged else None,
            "labels": [{"name": name} for name in labels],
            "base": {"ref": base, "sha": base_sha, "repo": {"full_name": self.repository}},
            "head": {
                "sha": head_sha,
                "ref": head_branch,
                "label": f"{source.partition('/')[0]}:{head_branch}",
                "repo": {"full_name": source},
            },
        }

    def add_comment(self, thread, body, login):
        id_ = next(self._ids)
        user = login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        link = f"{self.url}/{self.repository}/{thread}#comment-{id_}"
        self.comments.append({"id": id_, "thread": thread, "body": body, "user": user, "html_url": link})
        return self.comments[-1]

    def _answer(self, verb, path, query, token, body):
        if not (login := self.logins.get(token)):
            return 401, {"message": "Bad credentials"}
        if (verb, path) == ("GET", "/user"):
            return FORBIDDEN if login.endswith("[bot]") else (200, {"login": login})
        if (verb, path) == ("POST", "/graphql"):
            return 200, {"data": {"viewer": {"login": login}}}
        route = path.removeprefix(f"/repos/{self.repository}/")
        if verb == "GET":
            return self._read(route, query)
        if token == self.read_only_token:
            return FORBIDDEN
        if len(body.get("body", "")) > 65_536:
            return TOO_LONG
        return self._write(verb, route, login, body)

    def _read(self, route, query):
        if route == "pulls":
            return 200, [
                pull for pull in self.pulls.values() if query.get("head") in (None, pull["head"]["label"])
            ]
        if (match := re.fullmatch(r"pulls/(\d+)", route)) and int(match[1]) in self.pulls:
            return 200, self.pulls[int(match[1])]
        if match := re.fullmatch(r"commits/(\w+)/pulls", route):
            return 200, [pull for pull in self.pulls.values() if pull["head"]["sha"] == match[1]]
        if route == "issues":
            return 200, [issue for issue in self.issues if issue["state"] == query.get("state", "open")]
        if route == "releases/latest" and self.release:
            return 200, {"tag_name": self.release}
        if route == "pages" and self.pages:
            return 200, self.pages
        if route == "commits" and query.get("sha") in self.commits:
            return 200, [self.commits[query["sha"]]]
        if thread := self._thread(route):
            return 200, [comment for comment in self.comments if comment["thread"] == thread]
        return NOT_FOUND

    def _write(self, verb, route, login, body):
        if verb == "POST" and (thread := self._thread(route)):
            return 201, self.add_comment(thread, body["body"], login)
        if (verb, route) == ("POST", "pages/builds"):
            return 201, {"status": "queued"}
        if (verb, route) == ("POST", "issues"):
            self.issues.append({"number": next(self._ids), "state": "open", "user": {"login": login}} | body)
            return 201, self.issues[-1]
        for issue in self.issues:
            if (verb, route) == ("PATCH", f"issues/{issue['number']}"):
                issue |= body
                return 200, issue
        for comment in self.comments:
            prefix = "issues/" if comment["thread"].startswith("issues/") else ""
            # As on GitHub, a token that may write can edit anybody's comment.
            if (verb, route) == ("PATCH", f"{prefix}comments/{comment['id']}"):
                comment["body"] = body["body"]
                return 200, comment
            if (verb, route) == ("DELETE", f"{prefix}comments/{comment['id']}"):
                self.comments.remove(comment)
                return 204, None
        return NOT_FOUND

    def _thread(self, route):
        match = re.fullmatch(r"(issues/(\d+)|commits/\w+)/comments", route)
        numbers = {*self.pulls, *(issue["number"] for issue in self.issues)}
        return match[1] if match and (match[2] is None or int(match[2]) in numbers) else None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        github, url = self.server.github, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null") or {}
        token = self.headers.get("Authorization", "").rpartition(" ")[2]
        request = f"{self.command} {url.path}"
        with github._lock:
            github.requests.append(request)
            fault = next(
                (each for each in github.faults if each.times and re.search(each.request, request)), None
            )
            if fault:
                fault.times -= 1
            if not fault or fault.takes_effect:
                status, reply = github._answer(self.command, url.path, query, token, body)
        if not fault:
            self._reply(status, *self._page(reply, url.path, query))
        elif fault.status == "hang":
            github._closing.wait()
        elif fault.status != "drop":
            self._reply(fault.status, {"message": fault.message}, fault.headers)

    do_POST = do_PATCH = do_DELETE = do_GET

    def _page(self, reply, path, query):
        if not isinstance(reply, list):
            return reply, {}
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 30)), 100)
        link = f'<{self.server.github.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return reply[(page - 1) * size : page * size], {"Link": link} if len(reply) > page * size else {}

    def _reply(self, status, reply, headers):
        content = b"" if reply is None else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
