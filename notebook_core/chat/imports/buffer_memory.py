"""LangChain buffer memory: {"history": [{"input": ..., "output": ...}]}."""

from typing import Any

from pydantic import BaseModel

from notebook_core.chat.records import Role
from notebook_core.chat.transcript import Transcript, from_messages


class _Exchange(BaseModel):
    input: Any
    output: Any = None


class _Buffer(BaseModel):
    history: list[_Exchange]


def read(value: Any) -> Transcript:
    sides: list[tuple[Role, Any]] = []
    for exchange in _Buffer.model_validate(value).history:
        sides += [("human", exchange.input), ("ai", exchange.output)]
    return from_messages((role, "" if text is None else str(text), None) for role, text in sides)
