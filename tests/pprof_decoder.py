"""A pprof decoder that shares nothing with the product, so that their mistakes cannot cancel."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def _signed(value: int) -> int:
    return value - (1 << 64) if value >> 63 else value


class Message:
    """Any protobuf message, by field number."""

    def __init__(self, data: bytes) -> None:
        self.fields: dict[int, list[int | bytes]] = defaultdict(list)
        at = 0
        while at < len(data):
            key, at = _varint(data, at)
            number, wire_type = divmod(key, 8)
            if wire_type == 0:
                value, at = _varint(data, at)
                self.fields[number].append(value)
                continue
            size, at = _varint(data, at) if wire_type == 2 else ({1: 8, 5: 4}[wire_type], at)
            if at + size > len(data):
                raise ValueError(f"field {number} overruns its message")
            chunk, at = data[at : at + size], at + size
            self.fields[number].append(chunk if wire_type == 2 else int.from_bytes(chunk, "little"))

    def numbers(self, number: int) -> Iterator[int]:
        """A repeated number, packed or not."""
        for value in self.fields[number]:
            if isinstance(value, int):
                yield value
                continue
            at = 0
            while at < len(value):
                element, at = _varint(value, at)
                yield element

    def number(self, number: int) -> int:
        return [0, *self.numbers(number)][-1]

    def chunks(self, number: int) -> list[bytes]:
        return [value for value in self.fields[number] if isinstance(value, bytes)]

    def messages(self, number: int) -> list["Message"]:
        return [Message(chunk) for chunk in self.chunks(number)]


@dataclass(frozen=True)
class Mapping:
    file: str
    build_id: str
    start: int
    limit: int
    offset: int


@dataclass(frozen=True)
class Frame:
    """One line of a location; `function` is None for a location without lines."""

    function: str | None
    file: str
    line: int
    address: int
    mapping: Mapping | None
    inlined: bool


@dataclass(frozen=True)
class Sample:
    values: dict[str, int]  # By sample type.
    frames: list[Frame]  # From the leaf to the root.
    labels: dict[str, str | int]

    @property
    def functions(self) -> list[str | None]:
        return [frame.function for frame in self.frames]


@dataclass(frozen=True)
class Profile:
    types: dict[str, str]  # Each sample type's unit, in order.
    default_type: str
    samples: list[Sample]
    mappings: list[Mapping]
    comments: list[str]
    time_ns: int
    duration_ns: int
    period: int

    def totals(self) -> dict[str, int]:
        """The sum of each sample type."""
        return {name: sum(sample.values[name] for sample in self.samples) for name in self.types}

    def events(self) -> dict[str, tuple[int, int]]:
        """The samples and the sum of periods of each event that has samples."""
        totals = self.totals()
        return {
            name: (totals[f"{name}_samples"], period)
            for name, period in totals.items()
            if totals.get(f"{name}_samples")
        }

    def stacks(self, sample_type: str) -> Counter[tuple[str | None, ...]]:
        """The sum of one type for each stack of function names, leaf first."""
        sums: Counter[tuple[str | None, ...]] = Counter()
        for sample in self.samples:
            if sample.values[sample_type]:
                sums[tuple(sample.functions)] += sample.values[sample_type]
        return sums

    def functions(self) -> set[str]:
        return {name for sample in self.samples for name in sample.functions if name is not None}


def _locations(top: Message, text: list[str], mappings: dict[int, Mapping]) -> dict[int, list[Frame]]:
    functions = {f.number(1): (text[f.number(2)], text[f.number(4)]) for f in top.messages(5)}
    locations = {}
    for location in top.messages(4):
        mapping = mappings[location.number(2)] if location.number(2) else None
        address, lines = location.number(3), location.messages(4)
        locations[location.number(1)] = [
            Frame(*functions[line.number(1)], line.number(2), address, mapping, line is not lines[-1]) for line in lines
        ] or [Frame(None, "", 0, address, mapping, False)]
    return locations


def decode_pprof(data: bytes) -> Profile:
    """Takes it gzipped or not. Raises on a dangling id, or a sample with the wrong number of values."""
    top = Message(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    text = [chunk.decode(errors="surrogateescape") for chunk in top.chunks(6)]
    if text[:1] != [""]:
        raise ValueError("a pprof's first string must be empty")
    types = {text[kind.number(1)]: text[kind.number(2)] for kind in top.messages(1)}
    mappings = {
        m.number(1): Mapping(text[m.number(5)], text[m.number(6)], m.number(2), m.number(3), m.number(4))
        for m in top.messages(3)
    }
    locations = _locations(top, text, mappings)
    samples = [
        Sample(
            dict(zip(types, map(_signed, sample.numbers(2)), strict=True)),
            [frame for location in sample.numbers(1) for frame in locations[location]],
            {
                text[label.number(1)]: text[label.number(2)] if label.number(2) else _signed(label.number(3))
                for label in sample.messages(3)
            },
        )
        for sample in top.messages(2)
    ]
    comments = [text[index] for index in top.numbers(13)]
    time_ns, duration_ns, period = top.number(9), top.number(10), top.number(12)
    return Profile(types, text[top.number(14)], samples, [*mappings.values()], comments, time_ns, duration_ns, period)
