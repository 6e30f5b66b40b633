"""Builds the wheel and the source archive, as a back end for pip (PEP 517) that needs no package from an index.

The wheel holds the Python package, and in perfconv/native/ the shared library and the command, which CMake builds.
It suits any Python 3 on its platform, since the binding uses ctypes. The environment may have:

    CMAKE_ARGS                    more options for CMake
    PERFCONV_BUILD_DIR            a build tree to keep, in place of a temporary one
    PERFCONV_DEPENDENCY_SOURCES   the sources of the libraries, as `./dev sources` fetches them, to compile in

Without those sources it links the system's libraries, and on Linux the wheel gets copies of them.
"""

import base64
import hashlib
import io
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
VERSION = re.findall(r'#define PC_VERSION "(.*)"', (ROOT / "include/perfconv/perfconv.h").read_text("utf-8"))[0]
NAME = f"perfconv-{VERSION}"
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
LIBRARY = {"win32": "perfconv.dll", "darwin": "libperfconv.dylib"}.get(sys.platform, "libperfconv.so")
COMMAND = "perfconv.exe" if sys.platform == "win32" else "perfconv"
SOURCES = "CMakeLists.txt LICENSE pyproject.toml bindings/python cmake core docs formats include proto tools/perfconv"


def _metadata() -> bytes:
    fields = {
        "Metadata-Version": "2.1",
        "Name": "perfconv",
        "Version": VERSION,
        "Summary": "Reads and converts CPU recordings of Linux perf, Android simpleperf and OpenHarmony hiperf",
        "Requires-Python": ">=3.10",
        "Classifier": "Typing :: Typed",
        "Description-Content-Type": "text/markdown",
    }
    head = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"{head}\n".encode() + (ROOT / "docs/python.md").read_bytes()


def _compile(tree: Path, dependencies: str | None) -> None:
    options = ["-DPERFCONV_INSTALL=OFF", "-DCMAKE_BUILD_WITH_INSTALL_RPATH=ON"]
    if sys.platform == "linux":
        options += ["-DCMAKE_INSTALL_RPATH=$ORIGIN"]
    if dependencies:
        options += [f"-DPERFCONV_DEPENDENCY_SOURCES={dependencies}", "-DPERFCONV_SYSTEM_LIBRARIES=OFF"]
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    try:
        subprocess.run(
            ["cmake", "-S", ROOT, "-B", tree, *options, *shlex.split(os.getenv("CMAKE_ARGS", ""))], check=True
        )
        subprocess.run(["cmake", "--build", tree, "-j", jobs, "--target", "perfconv", "perfconv_shared"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"perfconv cannot be built; docs/python.md lists what that takes. {error}")


def _with_system_libraries(tree: Path, files: dict[str, bytes]) -> dict[str, bytes]:
    """Adds the shared libraries that CMake found, under names of their own.

    A process loads one library of each name, so another package could get our copy in place of the newer one that it
    needs. The new names are as long as the old, so that they can be written over them.
    """
    found = re.findall(r"^PERFCONV_\S+_LIBRARY:FILEPATH=(.*)$", (tree / "CMakeCache.txt").read_text("utf-8"), re.M)
    ours = {Path(path).resolve() for path in found}
    loaded = re.findall(r"(lib\S+) => (/.*) \(", subprocess.check_output(["ldd", tree / COMMAND], text=True))
    copies = {name: Path(path).read_bytes() for name, path in loaded if Path(path).resolve() in ours}
    renamed = {name: "pc_" + name.removeprefix("lib") for name in copies}
    files = files | {renamed[name]: content for name, content in copies.items()}
    for old, new in renamed.items():
        files = {name: content.replace(f"\0{old}\0".encode(), f"\0{new}\0".encode()) for name, content in files.items()}
    return files


def _native_files(dependencies: str | None) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(os.environ.get("PERFCONV_BUILD_DIR") or temporary).resolve()
        _compile(tree, dependencies)
        files = {name: (tree / name).read_bytes() for name in (LIBRARY, COMMAND)}
        return _with_system_libraries(tree, files) if sys.platform == "linux" else files


def _licences(dependencies: str | None) -> dict[str, bytes]:
    files = {"LICENSE": (ROOT / "LICENSE").read_bytes()}
    for folder in sorted(Path(dependencies).iterdir()) if dependencies else []:
        texts = [*sorted(folder.glob("LICEN[CS]E*")), *folder.glob("COPYING")]
        if texts and folder.name != "cunit":  # Only the tests link CUnit.
            files[f"{folder.name}.txt"] = texts[0].read_bytes()
    return files


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    dependencies = os.environ.get("PERFCONV_DEPENDENCY_SOURCES")
    info = f"{NAME}.dist-info"
    modules = [HERE / "perfconv_command.py", *sorted(path for path in (HERE / "perfconv").iterdir() if path.is_file())]
    files = {path.relative_to(HERE).as_posix(): path.read_bytes() for path in modules}
    files |= {f"perfconv/native/{name}": content for name, content in _native_files(dependencies).items()}
    files |= {f"{info}/licenses/{name}": content for name, content in _licences(dependencies).items()}
    files[f"{info}/METADATA"] = _metadata()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: perfconv\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\nperfconv = perfconv_command:main\n"
    files[f"{info}/RECORD"] = ("".join(_record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()

    wheel = f"{NAME}-{TAG}.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel), "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/native/" in name else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    def without_products(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if Path(entry.name).name in ("__pycache__", "native") else entry

    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as archive:
        for path in SOURCES.split():
            archive.add(ROOT / path, f"{NAME}/{path}", filter=without_products)
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(_metadata())
        archive.addfile(entry, io.BytesIO(_metadata()))
    return f"{NAME}.tar.gz"
