"""Handles an upload from a stranger: within limits, and with symbols from the service's own store.

Usage: upload_handler.py UPLOAD SYMBOL_FOLDER OUTPUT_FOLDER
"""

import sys
from pathlib import Path
from typing import BinaryIO

import perfconv


def handle_upload(upload: BinaryIO, symbols: Path, results: Path) -> tuple[int, str]:
    """Returns an HTTP status, and a text for the sender."""

    def provide(request: perfconv.Request) -> Path | None:
        path = symbols / request.build_id  # It is hex. The request's other texts are the sender's.
        return path if request.kind == "binary" and path.is_file() else None

    try:
        with perfconv.read(
            upload, provider=provide, no_files=True, max_memory="256M", max_unpacked="1G", timeout=60, jobs=1
        ) as profile:
            (results / "profile.pb.gz").write_bytes(profile.write(to="pprof"))
            (results / "profile.html").write_bytes(profile.write(to="flamegraph"))
            hottest = profile.top(rows=1)["name"]
    except (perfconv.LimitError, perfconv.CancelledError) as error:
        return 413, str(error)
    except (perfconv.FormatError, perfconv.CorruptError, perfconv.UnsupportedError) as error:
        return 422, str(error)
    return 200, f"{profile.report.samples.written} samples; the hottest function: {', '.join(hottest)}"


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:
        print(*handle_upload(file, Path(sys.argv[2]), Path(sys.argv[3])))
