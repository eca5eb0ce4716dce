"""The routes of GitLab's REST API that a merge request's comment needs, as its documentation has them."""

import itertools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class FakeGitLab(ThreadingHTTPServer):
    """Project 5, with merge request 11. It also takes webhooks, at /hook."""

    token = "glpat-for-this-test"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.merge_request = {"iid": 11, "sha": None, "state": "opened", "labels": []}
        self.notes = []
        self.hooks = []
        self._ids = itertools.count(301)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add_note(self, body, username):
        self.notes.append({"id": next(self._ids), "body": body, "author": {"username": username}})
        return self.notes[-1]

    def answer(self, verb, path, query, body):
        route = f"{verb} {path.removeprefix('/api/v4/').removeprefix('projects/5/')}"
        if route == "GET user":
            return 200, {"username": "project_5_bot"}, {}
        if route == "GET merge_requests/11":
            return 200, self.merge_request, {}
        if re.fullmatch(r"GET repository/commits/\w+/merge_requests", route):
            return 200, [self.merge_request], {}
        if route == "GET merge_requests/11/notes":
            notes = self.notes if query.get("sort") == "asc" else self.notes[::-1]
            page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 100)
            following = page + 1 if len(notes) > page * size else ""
            return 200, notes[(page - 1) * size : page * size], {"x-next-page": following}
        if route == "POST merge_requests/11/notes":
            return 201, self.add_note(body["body"], "project_5_bot"), {}
        for note in self.notes:
            if route == f"PUT merge_requests/11/notes/{note['id']}":
                note["body"] = body["body"]
                return 200, note, {}
        return 404, {"message": "404 Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        gitlab, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if url.path == "/hook":
            gitlab.hooks.append(body)
            status, reply, headers = 200, {}, {}
        elif self.headers.get("PRIVATE-TOKEN") != gitlab.token:
            status, reply, headers = 401, {"message": "401 Unauthorized"}, {}
        else:
            status, reply, headers = gitlab.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        content = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass
