"""Whether a process has ended."""

import time

import psutil


def gone(pid):
    """An orphan that was killed stays a zombie until init gets to it."""
    for _ in range(100):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    return False
