"""Real git over HTTP on loopback: `git http-backend` behind a server that counts, checks and fails."""

import base64
import os
import subprocess
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

DROP = -1
"""From `intercept`: close the connection without serving the request."""
DROP_REPLY = -2
"""From `intercept`: serve the request, then close the connection without an answer."""


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    authorizations: list[str]

    @property
    def pushes(self) -> bool:
        return self.path.endswith("git-receive-pack")


class GitServer(ThreadingHTTPServer):
    """Serves the bare repositories under `root` while it is entered.

    With a `token`, every request needs it or `read_token`, and a push needs `token`.
    `intercept` sees each request first, and may answer with an HTTP status, DROP or DROP_REPLY.
    """

    request_queue_size = 128

    def __init__(self, root: Path, token: str | None = None, read_token: str | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = root
        self.token = token
        self.read_token = read_token
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Request] = []
        self.bytes_sent = 0
        self.intercept: Callable[[Request], int | None] = lambda _request: None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def create(self, name: str = "owner/repo", *, filters: bool = True) -> str:
        """Make an empty repository, and give its URL. `filters` allows partial clones, as GitHub does."""
        self.folder(name).mkdir(parents=True)
        self.git("init", "--quiet", "--bare", "--template=", "--initial-branch=main", name=name)
        self.git("config", "uploadpack.allowFilter", str(filters).lower(), name=name)
        self.git("config", "receive.autoGc", "false", name=name)
        return f"{self.url}/{name}.git"

    def folder(self, name: str = "owner/repo") -> Path:
        return self.root / f"{name}.git"

    def git(self, *args: str, name: str = "owner/repo", input: bytes | None = None) -> str:
        """Run git in a served repository."""
        done = subprocess.run(["git", *args], cwd=self.folder(name), input=input, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return done.stdout.decode().strip()

    def files(self, ref: str = "gh-pages", name: str = "owner/repo") -> list[str]:
        return self.git("ls-tree", "-r", "-z", "--name-only", ref, name=name).split("\0")[:-1]

    def read(self, path: str, ref: str = "gh-pages", name: str = "owner/repo") -> bytes:
        return subprocess.check_output(["git", "cat-file", "blob", f"{ref}:{path}"], cwd=self.folder(name))

    def commit(
        self,
        files: Mapping[str, bytes | None],
        branch: str = "gh-pages",
        name: str = "owner/repo",
        *,
        replace: bool = False,
    ) -> None:
        """Write or (None) delete files, as someone else would. `replace` starts the branch afresh."""
        ref = f"refs/heads/{branch}"
        script = [f"commit {ref}\ncommitter Other <other@example.invalid> now\ndata 0\n".encode()]
        if not replace and self.git("for-each-ref", ref, name=name):
            script.append(f"from {ref}^0\n".encode())
        for path, content in files.items():
            if content is None:
                script.append(f"D {path}\n".encode())
            else:
                script.append(b"M 644 inline %b\ndata %d\n%b\n" % (path.encode(), len(content), content))
        self.git("fast-import", "--quiet", "--force", "--date-format=now", name=name, input=b"".join(script))

    def refusal(self, request: Request) -> HTTPStatus | None:
        if len(request.authorizations) > 1:
            return HTTPStatus.BAD_REQUEST
        if not self.token:
            return None
        given = [base64.b64decode(h.split()[-1]).decode().partition(":")[2] for h in request.authorizations]
        if given == [self.token]:
            return None
        if given == [self.read_token]:
            return HTTPStatus.FORBIDDEN if request.pushes else None
        return HTTPStatus.UNAUTHORIZED


class _Handler(BaseHTTPRequestHandler):
    server: GitServer

    def do_GET(self) -> None:
        request = Request(self.command, self.path, self.headers.get_all("Authorization") or [])
        self.server.requests.append(request)
        body = self._body()
        fault = self.server.intercept(request) or self.server.refusal(request)
        if fault == HTTPStatus.UNAUTHORIZED:
            # Git sends the credentials of its URL only when it is challenged.
            self.send_response(fault)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
        elif fault and fault > 0:
            self.send_error(fault)
        elif fault != DROP:
            reply = self._backend(body)
            if fault != DROP_REPLY:
                self._answer(reply)

    do_POST = do_GET

    def handle(self) -> None:
        try:
            super().handle()
        except (ConnectionError, ValueError):
            self.close_connection = True  # The client was killed in the middle of its request.

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def _backend(self, body: bytes) -> bytes:
        path, _, query = self.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "pusher",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        return subprocess.run(["git", "http-backend"], env=env, input=body, capture_output=True).stdout

    def _answer(self, reply: bytes) -> None:
        head, _, body = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send_response(int(headers.pop("Status", "200").split()[0]))
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.server.bytes_sent += len(body)
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
