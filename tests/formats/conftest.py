import pytest

from tests.formats.making import read


@pytest.fixture
def reading(tmp_path):
    """Save text or bytes under a name, and read the file."""

    def save_and_read(content, name="file.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, **options)

    return save_and_read
