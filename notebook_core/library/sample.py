"""A sample notebook, so that a first cited answer needs no file of the user's. docs/tools/sample.py writes its PDF."""

from pathlib import Path

from notebook_core.library.intake import Intake
from notebook_core.library.notebooks import Notebooks
from notebook_core.library.records import Notebook, Source

SAMPLE_FILE = Path(__file__).with_name("speed-of-light.pdf")
SAMPLE_QUESTION = "How did Fizeau measure the speed of light?"
_NAME = "Sample notebook"


def add_sample(notebooks: Notebooks, intake: Intake) -> tuple[Notebook, Source]:
    notebook = next((notebook for notebook in notebooks.all() if notebook.name == _NAME), None)
    notebook = notebook or notebooks.create(_NAME, "A short paper to try things on. Delete it whenever you like.")
    return notebook, intake.add_file([notebook.id], SAMPLE_FILE.name, SAMPLE_FILE.read_bytes()).source
