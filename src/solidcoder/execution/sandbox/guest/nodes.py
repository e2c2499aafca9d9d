"""LeetCode's linked lists and binary trees, to and from its list notation."""

from collections import deque
from collections.abc import Callable
from typing import Any


class ListNode:
    def __init__(self, val: Any = 0, next: Any = None) -> None:
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val: Any = 0, left: Any = None, right: Any = None) -> None:
        self.val, self.left, self.right = val, left, right


def _link(values: list[Any]) -> ListNode | None:
    head = None
    for value in reversed(values):
        head = ListNode(value, head)
    return head


def _unlink(node: Any) -> list[Any]:
    values, seen = [], set()
    while node is not None:
        if id(node) in seen:
            raise ValueError("the linked list has a cycle")
        seen.add(id(node))
        values.append(node.val)
        node = node.next
    return values


def _grow(values: list[Any]) -> TreeNode | None:
    nodes = [None if value is None else TreeNode(value) for value in values]
    children = iter(nodes[1:])
    for node in nodes:
        if node is not None:
            node.left, node.right = next(children, None), next(children, None)
    return nodes[0] if nodes else None


def _level_order(root: Any) -> list[Any]:
    values, queue = [], deque([root])
    while queue:
        node = queue.popleft()
        values.append(None if node is None else node.val)
        if node is not None:
            queue += (node.left, node.right)
    while values and values[-1] is None:
        values.pop()
    return values


_Convert = Callable[[Any], Any]
_BUILD: dict[str, _Convert] = {"ListNode": _link, "TreeNode": _grow}
_FLATTEN: dict[str, _Convert] = {"ListNode": _unlink, "TreeNode": _level_order}


def build(shape: str, value: Any) -> Any:
    """`shape` is "ListNode" or "TreeNode", with "[]" after it for a list of them."""
    if shape.endswith("[]"):
        return [build(shape[:-2], item) for item in value]
    return _BUILD[shape](value or [])


def flatten(shape: str, value: Any) -> Any:
    if shape.endswith("[]"):
        return [flatten(shape[:-2], item) for item in value]
    return _FLATTEN[shape](value)


def with_plain_lists(
    function: Callable[..., Any], shapes: dict[str, str | None]
) -> Callable[..., Any]:
    """Wrap a function of nodes. `shapes` has each parameter in order, and "return"."""

    def call(*positional: Any, **named: Any) -> Any:
        plain = dict(zip(shapes, positional, strict=False)) | named
        built = {
            name: build(shape, value) if (shape := shapes.get(name)) else value
            for name, value in plain.items()
        }
        values = list(built.values())[: len(positional)]
        result = function(*values, **{name: built[name] for name in named})
        if shape := shapes["return"]:
            return flatten(shape, result)
        if result is None:  # it works in place
            for name, value in plain.items():
                if (shape := shapes.get(name)) and value:
                    value[:] = flatten(shape, built[name])
        return result

    return call
