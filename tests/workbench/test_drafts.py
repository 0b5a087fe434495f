from tests.workbench.papers import add_paper

DRAFT = """Background

In older residents of Oslo, daily walking reduced falls by 18% compared
with usual care (Berg et al., 2019; Li, 2020). We enrolled 421 patients from the outpatient registry [12].
Honeybees navigate by polarised light."""


def test_each_sentence_is_supported_contradicted_or_unsupported(api, workspace, notebook):
    add_paper(workspace, notebook, "Oslo")
    own = workspace.notes.create(notebook, "Honeybees navigate by polarised light.")
    workspace.sources.tick(notebook, [own.id], True)
    checked = api.post(f"/api/notebooks/{notebook}/check", json={"text": DRAFT, "style": "pandoc"}).json()
    supported, differs, unsupported = checked["claims"]
    assert (supported["verdict"], checked["citations"][0]["page"]) == ("matched", 1)
    assert (differs["reason"], differs["suggested"]["page"]) == ("The passage gives 412, not 421.", 2)
    assert (unsupported["verdict"], unsupported["suggested"]) == ("unmatched", None)
    assert checked["cited_text"] == DRAFT.replace("2020).", "2020) [@walking, p. 1].")
    again = api.post(f"/api/notebooks/{notebook}/check", json={"text": checked["cited_text"], "style": "pandoc"})
    assert again.json()["cited_text"] == checked["cited_text"]


def test_a_check_says_what_it_lacks(api, notebook):
    path = f"/api/notebooks/{notebook}/check"
    assert "no sentence" in api.post(path, json={"text": " "}).json()["detail"]
    assert "no source" in api.post(path, json={"text": DRAFT}).json()["detail"]
