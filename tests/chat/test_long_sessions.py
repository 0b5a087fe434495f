import random

import pytest

from notebook_core.chat.transcript import from_messages
from notebook_core.models.tokens import estimate_tokens
from tests.support.chatting import ask, contents
from tests.support.model import prompt_of


def noise(seed, words=125):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(words))


@pytest.mark.embedded_only
def test_storage_grows_in_line_with_the_conversation(workspace, session, model):
    sizes = []
    for turn in range(40):
        model.reply = noise(turn)
        ask(workspace, session, f"How many patients did the trial enrol? {noise(-turn)}")
        if turn % 20 == 19:
            stored = (
                "SELECT (SELECT sum(length(checkpoint)) FROM checkpoints) + (SELECT sum(length(value)) FROM writes)"
            )
            sizes.append(workspace.checkpoints.saver.conn.execute(stored).fetchone()[0])
    assert sizes[1] < 2.4 * sizes[0]


@pytest.mark.parametrize(
    "filler", ["The patients were followed for a year. ", "这项试验在奥斯陆招募了患者。"], ids=["en", "zh"]
)
def test_older_turns_are_summarised_to_fit_and_the_history_stays_whole(workspace, notebook, trial, model, filler):
    said = [(role, f"Number {turn}. {filler * 25}", None) for turn in range(50) for role in ("human", "ai")]
    session = workspace.transfer.add(from_messages(said), notebook_id=notebook).id
    model.reply = lambda request: f"Gist number {len(model.requests)}."
    ask(workspace, session, "How many patients did the trial enrol?")
    assert len(model.requests) > 1
    assert "Number 0." in prompt_of(model.requests[0])
    assert f"Gist number {len(model.requests) - 1}." in model.last_prompt
    assert "Number 49." in model.last_prompt
    assert max(estimate_tokens(prompt_of(request)) for request in model.requests) <= 8000
    assert contents(workspace, session)[:100] == [text for _, text, _ in said]


def test_a_window_smaller_than_the_setting_still_gets_an_answer(workspace, notebook, model):
    book = "\n\n".join(f"Chapter {n} says that patients of the trial were {noise(n, 60)}." for n in range(60))
    source = workspace.intake.add_text([notebook], book).source.id
    session = workspace.sessions.create(notebook_id=notebook).id
    model.longest_prompt = 3000
    assert ask(workspace, session, "What about the patients of the trial?", wait_for=[source]).citations
    assert len(prompt_of(model.requests[0])) > 3000
