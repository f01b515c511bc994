"""Trees of calls, and their mutation. Only arguments change: the fuzzer never picks a function."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import atheris

# Any other exception, a Rust panic among them, is a finding.
REFUSALS = (TypeError, ValueError)

_INTEGERS = [2**k + d for k in (0, 1, 7, 31, 32, 63, 64, 128, 251, 256, 2**18) for d in (-1, 0, 1)]
_PLAIN = [None, True, 0.5, float("nan"), "", "i", "p512", "\0", "\ud800", b"", (), [], {}, int]


@dataclass(eq=False)
class Call:
    """A function and its arguments, with attributes to set if the result is of class `kind`."""

    function: Callable[..., Any]
    arguments: list[Any]
    kind: type | None = None
    state: dict[str, Any] = field(default_factory=dict)


def _map(tree: Any, convert: Callable[[Any], Any]) -> Any:
    if type(tree) in (list, tuple):
        return type(tree)(map(convert, tree))
    return {name: convert(value) for name, value in tree.items()} if type(tree) is dict else tree


def evaluate(tree: Any) -> Any:
    """The value of a tree, from the leaves up, as an unpickler builds it."""
    if not isinstance(tree, Call):
        return _map(tree, evaluate)
    value = tree.function(*evaluate(tree.arguments))
    if type(value) is tree.kind:
        for name, attribute in evaluate(tree.state).items():
            setattr(value, name, attribute)
    return value


def _copy(tree: Any) -> Any:
    if isinstance(tree, Call):
        return Call(tree.function, _copy(tree.arguments), tree.kind, _copy(tree.state))
    return [_copy(item) for item in tree] if type(tree) is tuple else _map(tree, _copy)


def _places(tree: Any, resizable: bool = True) -> Iterator[tuple[Any, Any, bool]]:
    """Each container in a copied tree with each of its keys, and whether its size may change."""
    if isinstance(tree, Call):
        yield from _places(tree.arguments, resizable=False)
        yield from _places(tree.state)
    elif type(tree) in (list, dict):
        for key in tree if type(tree) is dict else range(len(tree)):
            yield tree, key, resizable
            yield from _places(tree[key])


def _nearby(value: Any, data: atheris.FuzzedDataProvider) -> Any:
    """A value of the same type."""
    if type(value) is int:
        step = data.ConsumeInt(data.ConsumeIntInRange(1, 9))
        return data.PickValueInList([value + step, value * step, step, -value])
    if type(value) is bytes:
        start, patch = data.ConsumeIntInRange(0, len(value)), data.ConsumeIntInRange(0, 64)
        patch = data.PickValueInList([data.ConsumeBytes(patch), bytes(patch), b"\xff" * patch])
        edited = value[:start] + patch + value[start + len(patch) :]
        return data.PickValueInList([edited[: len(value)], edited[:start], bytearray(edited)])
    if type(value) is str:
        return data.ConsumeUnicode(8)
    return value[::-1] if type(value) is list else [value]


def _mutated(sample: Call, donors: list[Any], data: atheris.FuzzedDataProvider) -> Call:
    tree = _copy(sample)
    for _ in range(data.ConsumeIntInRange(1, 4)):
        container, key, resizable = data.PickValueInList(list(_places(tree)))
        value = container[key]
        match data.ConsumeIntInRange(0, 7):
            case 0 if resizable:
                del container[key]
            case 1 if resizable and type(container) is list:
                container.insert(key, _copy(value))
            case 2:
                container[key] = _copy(data.PickValueInList(_INTEGERS + _PLAIN))
            case 3:
                container[key] = _copy(data.PickValueInList(donors))
            case 4 | 5:
                alike = [donor for donor in donors if type(donor) is type(value)]
                container[key] = _copy(data.PickValueInList(alike or donors))
            case _:
                container[key] = _nearby(value, data)
    return tree


def fuzz(samples: Sequence[Call], check: Callable[[Call, Any], None]) -> None:
    """Runs libFuzzer on mutations of `samples`. `check` gets each that is not refused."""
    donors = [box[key] for sample in samples for box, key, _ in _places([_copy(sample)])]

    def test(choices: bytes) -> None:
        data = atheris.FuzzedDataProvider(choices)
        tree = _mutated(data.PickValueInList(list(samples)), donors, data)
        try:
            value = evaluate(tree)
        except REFUSALS as refusal:
            assert str(refusal)
        else:
            check(tree, value)

    for sample in samples:
        check(sample, evaluate(sample))
    # libFuzzer times each input with this signal, and Sage would take it for an interrupt.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    atheris.Setup(sys.argv, test)
    atheris.Fuzz()
