import itertools

import pytest


@pytest.fixture
def store(tmp_path):
    """Save content as originals are saved: under a name with no extension."""
    numbers = itertools.count()

    def store(content):
        path = tmp_path / f"original{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return store


@pytest.fixture
def read(reader, store):
    return lambda content, name="paper.pdf", **options: reader.read(store(content), name, **options)


@pytest.fixture
def text_of(read):
    return lambda content, name="paper.pdf": "\n\n".join(page.text for page in read(content, name).pages)
