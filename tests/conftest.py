"""What every test shares: a closed world, seeded properties and the real data where it is present."""

import os
import subprocess
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


SLOW_FOLDERS = {"action", "measure", "kernel", "init", "suites"}


def pytest_collection_modifyitems(items):
    """The slow files start first, so that no core waits for one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


class NotFound(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(HTTPStatus.NOT_FOUND)

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session", autouse=True)
def closed_world(tmp_path_factory):
    """Point GitHub's URLs at loopback, and keep a real runner's variables and the user's cache out."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), NotFound)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GITHUB_", "INPUT_", "ACTIONS_", "RUNNER_")):
                patch.delenv(name)
        for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL"):
            patch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        for name in ("XDG_CACHE_HOME", "KERNELWATCH_LOCK_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp("state")))
        if "POCL_CACHE_DIR" not in os.environ:
            # Each xdist worker's folder lies in one that all of them share.
            base = tmp_path_factory.getbasetemp()
            shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
            patch.setenv("POCL_CACHE_DIR", str(shared / "pocl"))
        yield
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def real_data():
    """Result files and histories from public projects, which are not part of this repository."""
    folder = Path(os.environ.get("KERNELWATCH_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("real result files are absent; name their folder in KERNELWATCH_DATA")
    return folder


@pytest.fixture
def kernelwatch(tmp_path):
    """Run the real command, in the test's folder unless told otherwise."""

    def call(*arguments, cwd=tmp_path, env=None):
        return subprocess.run(
            [sys.executable, "-P", "-m", "bench", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | {"COLUMNS": "200"} | (env or {}),
            capture_output=True,
            text=True,
            timeout=300,
        )

    return call
