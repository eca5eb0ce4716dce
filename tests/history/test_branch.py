import lzma
import subprocess

import pytest

from bench import model
from bench.errors import InputError
from bench.git.command import GitDeniedError, GitTransientError, Remote
from bench.git.publishing import PushRefusedError
from bench.history.place import Place
from bench.history.runfile import NewerFormatError
from tests.support.git_server import DROP, DROP_REPLY
from tests.support.stored_runs import run_at


def nothing(*_):
    pass


def pushes(server):
    return [request for request in server.requests if request.pushes and request.method == "POST"]


def install_hook(server, name, script):
    hook = server.folder() / "hooks" / name
    hook.parent.mkdir()
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)


def test_the_first_run_creates_the_branch(server, publish, stored):
    run = run_at(1)
    assert publish(run, committer_name="Bench <Bot>\n", committer_email="bot@example.invalid") == [run]
    assert stored() == [run]
    assert server.git("log", "--format=%cn|%ce", "gh-pages") == "Bench Bot|bot@example.invalid"


def test_publishing_twice_stores_once_and_measuring_again_adds_a_run(server, publish, stored):
    run = run_at(1)
    publish(run)
    assert publish(run) == []
    assert server.git("rev-list", "--count", "gh-pages") == "1"
    publish(run_at(1))
    assert len(stored()) == 2


def test_other_files_and_the_past_stay(server, publish):
    server.commit({"index.html": b"docs", "dev/bench/notes.txt": b"mine", "dev/benchmark/x": b"x"})
    before = server.git("rev-parse", "gh-pages")
    publish(run_at(1))
    assert server.git("rev-parse", "gh-pages^") == before
    changes = server.git("diff", "--name-status", before, "gh-pages").splitlines()
    assert {change[0] for change in changes} == {"A"}


def test_derived_files_are_written_read_and_removed_in_the_same_commit(server, publish):
    def derive(files, added, everything):
        assert files.read(["old/page", "absent"]) == {"old/page": b"old"}
        files.remove("old/page")
        files.write("new/count", b"%d of %d" % (len(added), len(list(everything()))))
        assert files.names("") == ["kernelwatch.json", "new", "runs"]

    server.commit({"dev/bench/old/page": b"old"})
    publish(run_at(1))
    publish(run_at(2), derive=derive)
    assert server.read("dev/bench/new/count") == b"1 of 2"
    assert "dev/bench/old/page" not in server.files()


@pytest.mark.parametrize("exists", [False, True])
def test_a_rejected_push_is_applied_again_on_the_new_tip(server, branch, publish, stored, exists):
    def count(files, _added, everything):
        files.write("count", b"%d" % len(list(everything())))

    if exists:
        server.commit({"index.html": b"docs"})
    first, second = run_at(1), run_at(2)
    with branch() as slow:
        publish(first, derive=count)
        assert slow.publish([second], count) == [second]
        assert slow.notices == []
    assert stored() == [first, second]
    assert server.read("dev/bench/count") == b"2"


def test_a_push_overtaken_inside_the_server_is_applied_again(server, publish, stored):
    def overtake(request):
        if request.pushes and request.method == "POST" and len(pushes(server)) == 1:
            server.commit({"index.html": b"newer docs"})

    server.commit({"index.html": b"docs"})
    server.intercept = overtake
    publish(run_at(1))
    assert len(stored()) == 1
    assert server.read("index.html") == b"newer docs"


@pytest.mark.parametrize("fault", [502, 429, DROP, DROP_REPLY])
def test_passing_faults_are_retried_and_store_one_commit(server, publish, stored, fault):
    publish(run_at(1))
    failed = set()

    def fail_each_kind_of_request_once(request):
        if request.path not in failed:
            failed.add(request.path)
            return fault
        return None

    server.intercept = fail_each_kind_of_request_once
    publish(run_at(2))
    assert len(failed) == 4
    assert len(stored()) == 2
    assert server.git("rev-list", "--count", "gh-pages") == "2"


def test_a_server_that_stays_down_is_given_up_on(server, stored):
    server.intercept = lambda _request: 503
    with pytest.raises(GitTransientError, match="503"):
        stored()
    assert len(server.requests) == 6


def test_a_read_only_token_reads_and_is_told_at_once_that_it_cannot_push(server, publish, stored):
    publish(run_at(1))
    assert len(stored(token=server.read_token)) == 1
    server.requests.clear()
    with pytest.raises(GitDeniedError):
        publish(run_at(2), token=server.read_token)
    assert sum(request.pushes for request in server.requests) == 1


def test_a_protected_branch_is_said_at_once(server, publish):
    install_hook(server, "update", 'test "$1" != refs/heads/gh-pages || { echo GH006: Protected; exit 1; }')
    with pytest.raises(PushRefusedError, match="GH006: Protected"):
        publish(run_at(1))
    assert len(pushes(server)) == 2
    assert server.git("for-each-ref") == ""


def test_a_server_that_refuses_the_second_ref_still_gets_the_run(server, branch, stored):
    install_hook(server, "update", 'test "$1" = refs/heads/gh-pages')
    with branch() as opened:
        opened.publish([run_at(1)], nothing)
        assert "without a copy" in opened.notices[0]
    assert len(stored()) == 1


def test_a_server_without_filters_works(server, publish, stored):
    server.create("owner/plain", filters=False)
    for number in range(2):
        publish(run_at(number), name="owner/plain")
    assert len(stored(name="owner/plain")) == 2


def test_only_the_window_is_downloaded(server, branch, publish):
    publish(*(run_at(number, series=200) for number in range(60)))
    whole = sum(len(server.read(path)) for path in server.files()[1:3]) * 30
    server.bytes_sent = 0
    with branch() as opened:
        assert len(opened.history.window("Benchmark", model.Testbed(), None, 3)) == 3
        opened.publish([run_at(60)], nothing)
    assert server.bytes_sent < whole / 8


def test_the_token_is_in_no_command_line_file_or_error(server, branch, tmp_path, monkeypatch):
    commands = []
    real_run = subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda args, **rest: commands.append(args) or real_run(args, **rest)
    )
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("GIT_TRACE_CURL", str(tmp_path / "trace"))
    monkeypatch.setenv("GIT_TRACE_REDACT", "0")
    with branch() as opened:
        opened.publish([run_at(1)], nothing)
        written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        secrets = (server.token, opened.place.remote.credentials)
        install_hook(server, "pre-receive", f"echo {' '.join(secrets)}; exit 1")
        with pytest.raises(PushRefusedError, match=r"\*\*\* \*\*\*") as refusal:
            opened.publish([run_at(2)], nothing)
    for secret in secrets:
        assert secret not in f"{commands} {written} {refusal.value} {opened.place}"
    assert not list(tmp_path.glob("kernelwatch-history-*"))


def test_a_header_in_the_users_configuration_is_not_sent_beside_ours(server, publish, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(f'[http "{server.url}/"]\nextraheader = AUTHORIZATION: basic b2xk\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    publish(run_at(1))
    assert {len(request.authorizations) for request in server.requests} == {1}


@pytest.mark.parametrize("folder", [".", "./a//b/", '-x/"q" *\\ é\nM', ":(top)x"])
def test_any_folder_inside_the_branch_serves(publish, stored, folder):
    for number in range(2):
        publish(run_at(number), folder=folder, branch="data/bench")
    assert len(stored(folder=folder, branch="data/bench")) == 2


@pytest.mark.parametrize(
    "where",
    [{"folder": text} for text in ("../up", "/root", "a/.GIT/b")]
    + [{"branch": text} for text in ("", "--force", "a:b", "a*", "a b", "a..b", "a.lock")],
)
def test_a_name_that_git_would_misread_is_refused(where):
    with pytest.raises(InputError):
        Place(Remote("http://127.0.0.1/unused"), **where)


@pytest.mark.parametrize("path", ["dev", "dev/bench", "dev/bench/runs", "dev/bench/kernelwatch.json/x"])
def test_a_file_where_a_folder_belongs_is_not_replaced(server, publish, path):
    server.commit({path: b"mine"})
    with pytest.raises(InputError, match="in the way"):
        publish(run_at(1))
    assert server.files() == [path]


def test_a_folder_that_pages_would_skip_gets_a_warning(publish, caplog):
    publish(run_at(1), folder="_bench")
    assert ".nojekyll" in caplog.text


def test_a_newer_format_is_refused_untouched(server, publish):
    server.commit({"dev/bench/kernelwatch.json": b'{"format": 2, "data_js": []}'})
    with pytest.raises(NewerFormatError, match="format 2"):
        publish(run_at(1))
    assert not pushes(server)


def test_original_files_are_kept_with_their_run(server, publish):
    files = [("_out.json", b"a"), ("_out.json", b"b")]
    run = run_at(1)
    publish(run, originals=files)
    kept = [path for path in server.files() if path.startswith(f"dev/bench/originals/2024-01/{run.id}/")]
    assert [lzma.decompress(server.read(path)) for path in kept] == [b"a", b"b"]
