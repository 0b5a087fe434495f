"""What a user does to the work that runs in the background: start it, stop it, and take it up again."""

from collections.abc import Sequence
from dataclasses import dataclass

from notebook_core.workbench.insights.store import Insight, Insights
from notebook_core.workbench.insights.transformations import Transformation
from notebook_core.workbench.jobs import Jobs
from notebook_core.workbench.matrix.records import Matrix
from notebook_core.workbench.matrix.store import Matrices


@dataclass(frozen=True)
class Filling:
    matrices: Matrices
    jobs: Jobs

    def start(
        self, notebook_id: str, questions: Sequence[str], title: str | None = None, model: str | None = None
    ) -> Matrix:
        """Without `model`, each cell is written by the default model of the moment, or quoted if there is none."""
        matrix = self.matrices.create(notebook_id, questions, title, model)
        self.jobs.wake()
        return matrix

    def extend(self, matrix_id: str, questions: Sequence[str]) -> None:
        self.matrices.add_questions(matrix_id, questions)
        self.jobs.wake()

    def stop(self, matrix_id: str) -> None:
        self.matrices.set_status(matrix_id, "stopped")
        self.jobs.interrupt(matrix_id)

    def resume(self, matrix_id: str) -> None:
        self.matrices.set_status(matrix_id, "active")
        self.jobs.wake()

    def start_over(self, matrix_id: str, model: str | None = None) -> None:
        """Corrections stay."""
        self.matrices.refill(matrix_id, model)
        self.jobs.interrupt(matrix_id)

    def delete(self, matrix_id: str) -> None:
        self.matrices.delete(matrix_id)
        self.jobs.interrupt(matrix_id)


@dataclass(frozen=True)
class Transforming:
    insights: Insights
    jobs: Jobs

    def start(
        self,
        transformation: Transformation,
        *,
        source_id: str | None = None,
        notebook_id: str | None = None,
        model: str | None = None,
    ) -> Insight:
        insight = self.insights.request(
            transformation, source_id=source_id, notebook_id=notebook_id, model_override=model
        )
        self.jobs.wake()
        return insight

    def stop(self, insight_id: str) -> None:
        self.insights.set_status(insight_id, "stopped")
        self.jobs.interrupt(insight_id)

    def resume(self, insight_id: str) -> None:
        self.insights.set_status(insight_id, "running")
        self.jobs.wake()

    def delete(self, insight_id: str) -> None:
        self.insights.delete(insight_id)
        self.jobs.interrupt(insight_id)
