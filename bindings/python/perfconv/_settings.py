"""Sets options by name, through the library's one table of them. Nothing here knows any option of the library's."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._library import JobKind, OptionInfo, decode, encode, lib
from ._report import UsageError

# These are the binding's own.
CALLBACK_OPTIONS = ("provider", "progress", "side_files", "timeout")


def info_of(keyword: str) -> OptionInfo:
    pointer = lib.pc_option_find(encode(keyword.removesuffix("_")))  # As in `from_`.
    if not pointer:
        raise UsageError(f"unknown option {keyword}")
    info: OptionInfo = pointer.contents
    return info


def check_options(options: Mapping[str, Any], kind: JobKind, target: str | None) -> None:
    """As in the command, an option that would have no effect is a mistake. `target` is None if it is not known."""
    for keyword, value in options.items():
        if keyword in CALLBACK_OPTIONS:
            continue
        info = info_of(keyword)
        if value is None or value is False:
            continue
        if not info.jobs & kind:
            raise UsageError(f"{keyword} is not an option of this function")
        if target and info.formats and target not in decode(info.formats).split():
            raise UsageError(f"{keyword} has no effect on {target}; it is for: {decode(info.formats)}")


def merge_options(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    """A later option replaces an earlier one under any of its names."""

    def identity(keyword: str) -> object:
        return keyword if keyword in CALLBACK_OPTIONS else info_of(keyword).names

    replaced = {identity(keyword) for keyword in later}
    return {keyword: value for keyword, value in earlier.items() if identity(keyword) not in replaced} | dict(later)


def _spell(keyword: str, value: object) -> bytes:
    if isinstance(value, str | bytes | os.PathLike):
        return encode(value)
    if isinstance(value, tuple):  # Such as time=(1.5, None).
        return b",".join(b"" if part is None else _spell(keyword, part) for part in value)
    if isinstance(value, bool) or not hasattr(value, "__float__"):
        raise UsageError(f"{keyword} cannot be {value!r}")
    return encode(str(value) if hasattr(value, "__index__") else f"{float(value):.9f}".rstrip("0").rstrip("."))


def _values(keyword: str, value: Any) -> list[bytes]:
    info = info_of(keyword)
    if not info.value:
        if value not in (True, False):
            raise UsageError(f"{keyword} takes True or False, not {value!r}")
        return [b"true" if value else b"false"]
    if isinstance(value, list) and not info.is_list and b"," in info.value:  # A pair, as JSON would give it.
        value = tuple(value)
    if not info.is_list or isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return [_spell(keyword, value)]
    if isinstance(value, Mapping):
        return [_spell(keyword, key) + b"=" + _spell(keyword, item) for key, item in value.items()]
    values = [_spell(keyword, item) for item in value]
    if not values and info.group == b"Filters":  # It would pass for no filter, and select everything.
        raise UsageError(f"{keyword} is empty; give None for no filter")
    return values


def set_options(converter: int, options: Mapping[str, Any]) -> None:
    """A value that the library refuses fails the job, which then has a report."""
    lib.pc_converter_set(converter, b"jobs", b"0")
    for keyword, value in options.items():
        if keyword not in CALLBACK_OPTIONS and value is not None:
            for spelled in _values(keyword, value):
                lib.pc_converter_set(converter, encode(keyword.removesuffix("_")), spelled)
