"""Small inputs for the tests of tables and comparisons, built without the product."""

from collections.abc import Sequence

from protobuf_builder import message

Types = Sequence[tuple[str, str]]


def script(stacks: dict[str, int], event: str = "cpu-clock", period: int = 1000, pid: int = 7) -> str:
    """`perf script` text with that many samples of each stack: "root@/module;leaf@/module"."""
    out, time = [], 0
    for stack, count in stacks.items():
        frames = [frame.rpartition("@") for frame in reversed(stack.split(";"))]
        lines = "".join(f"\t10 {name} ({module})\n" for name, _, module in frames)
        for _ in range(count):
            time += 1
            out.append(f"app {pid}/{pid} 1.{time:06}: {period} {event}:\n{lines}\n")
    return "".join(out)


def pprof(stacks: dict[str, int | list[int]], types: Types = (("samples", "count"),)) -> bytes:
    """A frame is "function>inlined@module", and a function "name" or "name,file" or "name,file,start line"."""
    strings: dict[str, int] = {"": 0}
    mappings: dict[bytes, int] = {}
    functions: dict[bytes, int] = {}
    locations: dict[bytes, int] = {}

    def string(text: str) -> int:
        return strings.setdefault(text, len(strings))

    def line(text: str) -> bytes:
        name, file, start = [*text.split(","), "", ""][:3]
        function = message(None, string(name), None, string(file), int(start or 0))
        return message(functions.setdefault(function, len(functions) + 1))

    def location(text: str) -> int:
        calls, _, module = text.partition("@")
        mapping = message(None, 0, 1 << 40, 0, string(module), None, 1)
        mapping_id = mappings.setdefault(mapping, len(mappings) + 1) if module else None
        body = message(None, mapping_id, None, [line(call) for call in reversed(calls.split(">"))])
        return locations.setdefault(body, len(locations) + 1)

    def rows(table: dict[bytes, int]) -> list[int | str | bytes]:
        return [message(number) + body for body, number in table.items()]

    samples: list[int | str | bytes] = [
        message([*map(location, reversed(stack.split(";")))], [*values] if isinstance(values, list) else values)
        for stack, values in stacks.items()
    ]
    value_types: list[int | str | bytes] = [message(string(name), string(unit)) for name, unit in types]
    return message(value_types, samples, rows(mappings), rows(locations), rows(functions), [*strings])
