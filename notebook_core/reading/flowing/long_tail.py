"""Formats read with langchain-community. It is no longer maintained, so no other module imports it."""

import re
from collections.abc import Iterator

from langchain_community.document_loaders.parsers.language.python import PythonSegmenter

from notebook_core.reading.document import Document
from notebook_core.reading.flowing.blocks import Block, paginate

_NAME = re.compile(r"(?:async )?(?:def|class) +(\w+)")


def read_python(code: str) -> Document:
    """A script with its indentation, and a heading for each function and class so that a citation can name it."""
    return Document("python", paginate(_blocks(code)))


def _blocks(code: str) -> Iterator[Block]:
    segmenter = PythonSegmenter(code)
    position = 0
    for definition in segmenter.extract_functions_classes() if segmenter.is_valid() else ():
        start, name = code.find(definition, position), _NAME.match(definition)
        if start >= 0 and name:
            yield Block(code[position:start], "code")
            yield Block(name[1], "heading")
            position = start
    yield Block(code[position:], "code")
