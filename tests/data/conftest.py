import pytest


@pytest.fixture
def write(tmp_path):
    def write(text, name="file.toml"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        return path

    return write
