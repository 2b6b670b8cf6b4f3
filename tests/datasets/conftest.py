import pytest

from verify.datasets import load


@pytest.fixture
def read(tmp_path):
    """Load this text or these bytes from a file."""

    def read(content, name="points.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, **options)

    return read
