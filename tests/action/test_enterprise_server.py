"""A server whose certificate comes from a private authority."""

import shutil
import ssl
import subprocess

import pytest

from tests.support.git_server import GitServer
from tests.support.workflow_job import Project


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_the_history_is_pushed_once_the_authority_is_given(tmp_path, github):
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
    )
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *subject], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    server = GitServer(tmp_path / "server", github.token)
    server.socket = context.wrap_socket(server.socket, server_side=True)

    with server:
        server.create(github.repository)
        origin, address = str(server.folder(github.repository)), server.url.replace("http", "https")
        project = Project(tmp_path, origin, github.repository, address, github.url, github.token)
        push = project.push({"times.csv": "name,value,unit\nsort,10,ms\n"})
        inputs = {"output-file-path": "times.csv"}
        refused = project.run(push, inputs)
        trusted = project.run(push, inputs | {"ca-certificates": (tmp_path / "ca.pem").read_text()})

    assert (refused.status, "certificate" in refused.log) == (3, True), refused.log
    assert (trusted.status, len(project.stored())) == (0, 1), trusted.log
