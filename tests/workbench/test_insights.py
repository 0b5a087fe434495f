import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from notebook_core.answering.parts import Part, merge_prompt
from notebook_core.answering.prompts import prompt_tokens
from notebook_core.workbench.insights.transformations import BUILT_IN
from tests.support.model import prompt_of
from tests.support.waiting import eventually
from tests.workbench.papers import settled

SUMMARY = {"transformation_id": BUILT_IN[0].id}


def test_without_a_model_it_says_so(api, trial):
    refusal = api.post(f"/api/sources/{trial}/insights", json=SUMMARY)
    assert (refusal.status_code, "Connect one in Settings" in refusal.json()["detail"]) == (422, True)


def test_a_long_source_is_read_whole_and_citations_survive_the_merge(model, api, workspace, notebook):
    text = "\n\n".join(f"Station {n} recorded {1000 + n} herons. " + "The marsh was calm. " * 40 for n in range(40))
    source = workspace.intake.add_text([notebook], text, "Census").source.id

    def reply(request):
        prompt = prompt_of(request)
        if "<notes>" in prompt:
            notes = re.findall(r"Station \d+ recorded \d+ herons \[\d+\]\.", prompt)
            return max(notes, key=lambda note: int(note.split()[1]))
        number, fact = re.findall(r"\[(\d+)\] \(.*\n(Station \d+ recorded \d+ herons)", prompt)[-1]
        return f"{fact} [{number}]."

    model.reply, model.longest_prompt = reply, 9000
    insight = api.post(f"/api/sources/{source}/insights", json=SUMMARY).json()["command_id"]
    written = settled(api, f"/api/insights/{insight}")
    answered = "".join(prompt for prompt in map(prompt_of, model.requests) if len(prompt) <= 9000)
    assert all(f"Station {n} recorded" in answered for n in range(40))
    assert (written["content"], written["claims"][0]["verdict"]) == ("Station 39 recorded 1039 herons [1].", "matched")
    assert api.post(f"/api/insights/{insight}/save-as-note").json()["citations"] == written["citations"]


def test_the_users_own_prompt_runs_on_upload_and_on_the_notebook(model, api, notebook):
    own = api.post("/api/transformations", json={"name": "Risks", "prompt": "List the perils."}).json()["id"]
    form = {
        "type": "text",
        "content": "Herons eat fish.",
        "notebook_id": notebook,
        "transformations": json.dumps([own]),
    }
    source = api.post("/api/sources", data=form).json()["id"]
    (insight,) = eventually(lambda: api.get(f"/api/sources/{source}/insights").json())
    assert (insight["insight_type"], "List the perils." in model.last_prompt) == ("Risks", True)
    assert api.get("/api/sources").json()[0]["insights_count"] == 1
    model.hold()
    whole = api.post(f"/api/notebooks/{notebook}/insights", json={"transformation_id": own}).json()["command_id"]
    assert model.stalled.wait(60)
    assert api.post(f"/api/insights/{whole}/stop").json()["status"] == "stopped"
    model.release()
    api.post(f"/api/insights/{whole}/resume")
    assert settled(api, f"/api/insights/{whole}")["citations"][0]["source_id"] == source
    api.delete(f"/api/sources/{source}")
    assert api.get(f"/api/insights/{insight['id']}").status_code == 404
    assert api.delete(f"/api/transformations/{BUILT_IN[0].id}").status_code == 400


@settings(max_examples=20)
@given(st.lists(st.tuples(st.text(max_size=20), st.integers(1, 200)), min_size=1, max_size=6), st.integers(800, 3000))
def test_a_merge_always_fits_the_budget(texts, budget):
    parts = [
        Part(text=f"{text.replace('[', '')} [1]. " * times, passage_ids=(n,)) for n, (text, times) in enumerate(texts)
    ]
    assert prompt_tokens(merge_prompt("Summarise. " * 300, parts, budget)[0]) <= budget
