"""Prints perfconv/_options.pyi, the types of the options, from the library's table of them.

`./dev test-python --update-stubs` runs it, and the tests fail while the file is out of date.
"""

import itertools
import keyword

from perfconv._library import OptionInfo, decode, lib

HEAD = """\
# Made by option_stubs.py from the library's table of options. `perfconv help all` explains them.

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Literal, TypeAlias, TypedDict

from ._provider import Provider

_Path: TypeAlias = str | os.PathLike[str]

class Options(TypedDict, total=False):
    provider: Provider | None
    progress: Callable[[int, int], bool | None] | None
    side_files: Callable[[str, bytes], object] | None
    timeout: float | None"""

TAIL = """
# The functions have a parameter of this name, and so take `source_`.
class ProfileOptions(Options, total=False):
    source: str | None"""

# By what the help calls the value. Any other is a `str`.
TYPES = {
    "FILE": "_Path",
    "DIR": "_Path",
    "PATH": "_Path",
    "N": "int",
    "COLUMNS": "int",
    "PERCENT": "float",
    "SIZE": "int | str",
    "IDS": "int | str",
    "START,END": "str | tuple[float | str | None, float | str | None]",
}


def type_of(option: OptionInfo) -> str:
    if not option.value:
        return "bool"
    value = decode(option.value)
    words = ", ".join(f'"{word}"' for word in value.split("|"))
    one = f"Literal[{words}]" if "|" in value else TYPES.get(value, "str")
    if not option.is_list:
        return one
    return f"{one} | Iterable[{one}]" + (" | Mapping[str, str | int]" if "=" in value else "")


def main() -> None:
    print(HEAD)
    for pointer in itertools.takewhile(bool, map(lib.pc_option_at, itertools.count())):
        for name in decode(pointer.contents.names).split():
            if name.startswith("--"):
                name = name[2:].replace("-", "_")
                name += "_" if keyword.iskeyword(name) or name == "source" else ""
                print(f"    {name}: {type_of(pointer.contents)} | None")
    print(TAIL)


if __name__ == "__main__":
    main()
