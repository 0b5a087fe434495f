"""A session's tree of turns. An edited question or a regenerated answer is a sibling of the turn it replaces."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from notebook_core.errors import NotFound


@dataclass(frozen=True)
class TurnNode:
    """`checkpoint_id` is where the turn ends: after its answer, or after its question while there is none."""

    id: str
    session_id: str
    parent_id: str | None
    position: int
    shown: int
    question_id: str | None
    answer_id: str | None
    checkpoint_id: str
    message_count: int


class TurnTree:
    def __init__(self, nodes: Iterable[TurnNode]) -> None:
        self.nodes = sorted(nodes, key=lambda node: node.position)
        self._by_id = {node.id: node for node in self.nodes}
        self._children: defaultdict[str | None, list[TurnNode]] = defaultdict(list)
        for node in self.nodes:
            self._children[node.parent_id].append(node)
        # Children come after their parents, so one backward pass carries each subtree's best leaf upward.
        self._leaf: dict[str, TurnNode] = {}
        for node in reversed(self.nodes):
            below = (self._leaf[child.id] for child in self._children[node.id])
            self._leaf[node.id] = max(below, key=lambda leaf: leaf.shown, default=node)

    def get(self, turn_id: str) -> TurnNode:
        if turn_id not in self._by_id:
            raise NotFound("That version is not in this chat.")
        return self._by_id[turn_id]

    def holding(self, message_id: str) -> TurnNode:
        """The turn that has this message. Of several answers to one question, the one shown last."""
        found = [node for node in self.nodes if message_id in (node.question_id, node.answer_id)]
        if not found:
            raise NotFound("That message is not in this chat.")
        return self._shown_last(found)

    def path(self, turn_id: str | None) -> list[TurnNode]:
        """From the first turn down to this one."""
        path: list[TurnNode] = []
        while turn_id is not None:
            path.append(self.get(turn_id))
            turn_id = path[-1].parent_id
        return path[::-1]

    def leaf_under(self, turn_id: str) -> TurnNode:
        """The end of the branch last shown through this turn."""
        return self._leaf[self.get(turn_id).id]

    def leaves(self) -> list[TurnNode]:
        return [node for node in self.nodes if not self._children[node.id]]

    def answer_versions(self, node: TurnNode) -> tuple[str, ...]:
        return tuple(other.id for other in self._children[node.parent_id] if other.question_id == node.question_id)

    def question_versions(self, node: TurnNode) -> tuple[str, ...]:
        wordings: defaultdict[str | None, list[TurnNode]] = defaultdict(list)
        for sibling in self._children[node.parent_id]:
            wordings[sibling.question_id].append(sibling)
        return tuple(node.id if node in turns else self._shown_last(turns).id for turns in wordings.values())

    def next_position(self) -> int:
        return len(self.nodes)

    def next_shown(self) -> int:
        return max((node.shown for node in self.nodes), default=0) + 1

    def _shown_last(self, nodes: list[TurnNode]) -> TurnNode:
        return max(nodes, key=lambda node: self._leaf[node.id].shown)
