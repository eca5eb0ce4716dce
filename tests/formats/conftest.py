import json

import pytest

from tests.support.result_files import read_results


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or JSON under a name, and give the path."""

    def save(content, name="results"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return save


@pytest.fixture
def read(write):
    return lambda content, **options: read_results(write(content), **options)
