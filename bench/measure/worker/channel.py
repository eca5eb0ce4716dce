"""A worker's line to the manager."""

import json
import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any, Literal

import msgspec

from bench.measure.protocol import Role, Stage

Kind = Literal["stage", "answer", "failure"]


def encode(kind: Kind, content: Any) -> str:
    return json.dumps({kind: content}, default=msgspec.to_builtins)


class Channel:
    def __init__(self) -> None:
        # Kernels and hooks may print or read, so the standard streams can't carry the protocol.
        self._incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        self._outgoing = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii")
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> Any:
        return self._requests.get()

    def send(self, kind: Kind, content: Any) -> None:
        print(encode(kind, content), file=self._outgoing, flush=True)

    def stage(self, activity: str, role: Role | None = None, grace: float = 0.0) -> None:
        self.send("stage", Stage(activity, role, grace))

    def _listen(self) -> None:
        try:
            while True:
                self._requests.put(pickle.load(self._incoming))
        finally:
            # The manager is gone, perhaps killed outright: nothing of ours may outlive it.
            if sys.platform != "win32" and os.getpgrp() in (os.getpid(), os.getppid()):
                os.killpg(0, signal.SIGKILL)
            os._exit(1)
