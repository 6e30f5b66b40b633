#!/usr/bin/env python3
"""Builds program.c for each variant, steps through it under qemu-user, and writes a perf.data with a
sample at every instruction. See README.md."""

import gzip
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SEEDS = HERE.parent.parent / "fuzz" / "seeds" / "unwind"
UNAMES = ["i686", "x86_64", "armv7l", "aarch64", "riscv64"]
PAGE = 4096
PID = 100
GDB_SIGNALS = (30, 31)  # SIGUSR1 and SIGUSR2, as the remote protocol numbers them.


@dataclass(frozen=True)
class Machine:
    """`registers` maps perf's register numbers to the debugger's; `sp` and `pc` are the debugger's."""

    uname: str
    triple: str
    qemu: str
    word: int
    sp: int
    pc: int
    registers: dict[int, int]
    trampolines: str = "[vdso]"


def same(count: int) -> dict[int, int]:
    return {number: number for number in range(count)}


X86_64_REGISTERS = same(8) | {8: 16} | {16 + n: 8 + n for n in range(8)}
X86_64 = Machine("x86_64", "x86_64-linux-gnu", "x86_64", 8, 7, 16, X86_64_REGISTERS)
I386 = Machine("i686", "i686-linux-gnu", "i386", 4, 4, 8, dict(enumerate([0, 3, 1, 2, 6, 7, 5, 4, 8])))
ARM64 = Machine("aarch64", "aarch64-linux-gnu", "aarch64", 8, 31, 32, same(33))
ARM = Machine("armv7l", "arm-linux-gnueabihf", "arm", 4, 13, 15, same(16), "[sigpage]")
ARM_ON_ARM64 = Machine("aarch64", ARM.triple, "arm", 4, 13, 15, same(15) | {32: 15}, "[sigpage]")
RISCV64 = Machine("riscv64", "riscv64-linux-gnu", "riscv64", 8, 2, 32, same(32) | {0: 32})

EH_FRAME = "-fomit-frame-pointer -fasynchronous-unwind-tables"
WITHOUT = "-fno-asynchronous-unwind-tables -fno-unwind-tables -DNO_TABLES"
DEBUG_FRAME = f"-fomit-frame-pointer {WITHOUT} -g1"
EXIDX = "-fomit-frame-pointer -funwind-tables -Wl,--defsym=__aeabi_unwind_cpp_pr0=0,--defsym=__aeabi_unwind_cpp_pr1=0"
FRAME_POINTER = f"-fno-omit-frame-pointer {WITHOUT}"

VARIANTS = {
    "x86_64": (X86_64, f"gcc {EH_FRAME}"),
    "x86_64-debug-frame": (X86_64, f"clang -fuse-ld=lld {DEBUG_FRAME}"),
    "x86_64-frame-pointer": (X86_64, f"gcc {FRAME_POINTER}"),
    "i386": (I386, f"gcc {EH_FRAME}"),
    "arm64": (ARM64, f"gcc {EH_FRAME}"),
    "arm64-pac": (ARM64, "gcc -mbranch-protection=pac-ret+leaf"),
    "arm64-frame-pointer": (ARM64, f"gcc {FRAME_POINTER}"),
    "arm64-chains": (ARM64, "gcc -fno-omit-frame-pointer"),
    "arm-exidx": (ARM, f"gcc -marm {EXIDX}"),
    "arm-frame-pointer": (ARM, f"gcc -marm {FRAME_POINTER}"),
    "thumb-exidx": (ARM_ON_ARM64, f"gcc -mthumb {EXIDX}"),
    "thumb-debug-frame": (ARM_ON_ARM64, f"gcc -mthumb {DEBUG_FRAME}"),
    "riscv64": (RISCV64, f"gcc {EH_FRAME}"),
    "riscv64-frame-pointer": (RISCV64, f"gcc {FRAME_POINTER}"),
}


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=HERE).stdout


class Program:
    """One build of program.c."""

    def __init__(self, name: str, machine: Machine, command: str) -> None:
        self.path = HERE / "symfs" / name
        compiler, *flags = command.split()
        flags += ["-O2", "-fno-optimize-sibling-calls", "-fno-pie", "-no-pie", "-nostartfiles"]
        flags += [f"-ffile-prefix-map={HERE}=.", "-Wl,--build-id,-z,lazy,-z,norelro,-z,noseparate-code"]
        output(f"{machine.triple}-gcc" if compiler == "gcc" else compiler, *flags, "program.c", "-o", self.path)
        self.path.chmod(0o644)
        symbols = [line.split() for line in output(f"{machine.triple}-nm", "-S", self.path).splitlines()]
        self.functions = {s[3]: (int(s[0], 16) & ~(machine.qemu == "arm"), int(s[1], 16)) for s in symbols if s[3:]}
        segments = [line.split() for line in output("readelf", "-lW", self.path).splitlines()]
        code = next(s for s in segments if s[:1] == ["LOAD"] and "E" in s[6:])
        self.offset, self.start, self.size = (int(code[column], 16) for column in (1, 2, 4))

    def holds(self, pc: int) -> bool:
        return 0 <= pc - self.start < self.size

    def function_at(self, pc: int) -> str:
        return next((name for name, (start, size) in self.functions.items() if 0 <= pc - start < size), "")


class Debugger:
    """Speaks GDB's remote protocol to qemu."""

    def __init__(self, machine: Machine, connection: socket.socket) -> None:
        self.machine = machine
        self.connection = connection

    def ask(self, request: str) -> str:
        self.connection.sendall(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        reply = b""
        while reply[-3:-2] != b"#":
            more = self.connection.recv(65536)
            if not more:
                raise EOFError(f"qemu ended at {request}")
            reply += more
        return reply[reply.index(b"$") + 1 : -3].decode()

    def registers(self) -> list[int]:
        data, word = bytes.fromhex(self.ask("g")), self.machine.word
        return [int.from_bytes(data[at : at + word], "little") for at in range(0, len(data), word)]

    def memory(self, start: int, end: int) -> bytes:
        pieces = (self.ask(f"m{at:x},{min(1024, end - at):x}") for at in range(start, end, 1024))
        return bytes.fromhex("".join(pieces))


@dataclass
class Sample:
    registers: list[int]
    stack: bytes


def step_through(debugger: Debugger, program: Program) -> Iterator[Sample]:
    """Gives the instructions of the program and of the signal trampolines, but not the C library's."""
    machine = debugger.machine
    for request in ("Z0,{:x},4", "c", "z0,{:x},4"):
        debugger.ask(request.format(program.functions["root"][0]))
    top = debugger.registers()[machine.sp] + 32
    signals, in_handler, previous_pc = list(GDB_SIGNALS), False, 0
    while program.function_at(previous_pc) != "last":
        registers = debugger.registers()
        pc = registers[machine.pc]
        if program.holds(pc) or in_handler:
            yield Sample(registers, debugger.memory(registers[machine.sp], top))
        interrupt = previous_pc == program.functions["interrupted"][0]
        in_handler = interrupt or (in_handler and program.function_at(pc) != "interrupted")
        if not debugger.ask(f"vCont;S{signals.pop(0):02x}" if interrupt else "s").startswith("T05"):  # SIGTRAP
            raise RuntimeError(f"{program.path.name} crashed at {pc:#x}")
        previous_pc = pc


def capture(machine: Machine, program: Program) -> list[Sample]:
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as connection:
        address, runnable = Path(folder, "gdb"), Path(folder, "program")
        runnable.write_bytes(program.path.read_bytes())
        runnable.chmod(0o755)
        command = [f"/usr/bin/qemu-{machine.qemu}", "-seed", "1", "-L", f"/usr/{machine.triple}", "-g", str(address)]
        with subprocess.Popen([*command, "./program"], env={}, cwd=folder) as qemu:
            try:
                while qemu.poll() is None and connection.connect_ex(str(address)):
                    time.sleep(0.05)
                return list(step_through(Debugger(machine, connection), program))
            finally:
                qemu.kill()


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text: str) -> bytes:
    return text.encode().ljust(len(text) // 8 * 8 + 8, b"\0")


def record(kind: int, body: bytes) -> bytes:
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body  # 2: in user space.


def mmap_record(start: int, size: int, offset: int, path: str) -> bytes:
    slack = start % PAGE
    length = -(-(slack + size) // PAGE) * PAGE
    return record(1, struct.pack("<II", PID, PID) + words(start - slack, length, offset - slack) + padded(path))


def arm64_chain(sample: Sample) -> list[int]:
    """Follows the frame pointers, as the kernel does."""
    fp, sp, pc = (sample.registers[number] for number in (29, 31, 32))
    chain = [2**64 - 512, pc]  # PERF_CONTEXT_USER
    while 0 <= fp - sp <= len(sample.stack) - 16:
        fp, return_address = struct.unpack_from("<QQ", sample.stack, fp - sp)
        chain.append(return_address)
    return chain


def sample_record(machine: Machine, sample: Sample, numbers: list[int], chains: bool) -> bytes:
    chain = arm64_chain(sample) if chains else []
    body = words(sample.registers[machine.pc]) + struct.pack("<II", PID, PID) + words(1, len(chain), *chain)
    body += words(machine.word // 4, *(sample.registers[machine.registers[number]] for number in numbers))
    room = -(-len(sample.stack) // 8) * 8
    return record(
        9, body if chains else body + words(room) + sample.stack.ljust(room, b"\0") + words(len(sample.stack))
    )


def perf_data(machine: Machine, program: Program, samples: list[Sample], chains: bool) -> bytes:
    """With `chains`, as `perf record -g` on arm64: call chains and the link register, but no stack bytes."""
    numbers = [30] if chains else sorted(machine.registers)
    data = record(3, struct.pack("<II", PID, PID) + padded("program"))
    data += mmap_record(program.start, program.size, program.offset, f"/{program.path.name}")
    pcs = [sample.registers[machine.pc] for sample in samples]
    for page in sorted({pc - pc % PAGE for pc in pcs if not program.holds(pc)}):
        data += mmap_record(page, PAGE, 0, machine.trampolines)
    data += b"".join(sample_record(machine, sample, numbers, chains) for sample in samples)

    # cpu-clock, with IP, TID, CALLCHAIN, PERIOD, REGS_USER and perhaps STACK_USER.
    attr = struct.pack("<II4Q", 1, 96, 0, 1, 0x1123 if chains else 0x3123, 0).ljust(80, b"\0")
    attr += words(sum(1 << number for number in numbers), 0 if chains else 65528) + words(0, 0)
    start = 104 + len(attr)
    header = b"PERFILE2" + words(104, len(attr), 104, len(attr), start, len(data), 0, 0, 1 << 6, 0, 0, 0)
    arch = struct.pack("<I", len(padded(machine.uname))) + padded(machine.uname)  # Feature 6.
    return header + attr + data + words(start + len(data) + 16, len(arch)) + arch


def fuzz_seed(machine: Machine, program: Program, samples: list[Sample]) -> bytes:
    """One deep sample and the binary, laid out as fuzz/targets/unwind.c says."""
    sample = next(s for s in samples if program.function_at(s.registers[machine.pc]) == "calls_library")
    registers = [sample.registers[machine.registers[number]] for number in sorted(machine.registers)]
    head = struct.pack("<BBH", UNAMES.index(machine.uname), machine.word // 4, len(sample.stack))
    head += words(program.start - program.offset, sum(1 << number for number in machine.registers), *registers)
    return head + sample.stack + program.path.read_bytes()


def main() -> None:
    (HERE / "symfs").mkdir(exist_ok=True)
    SEEDS.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or VARIANTS:
        machine, command = VARIANTS[name]
        program = Program(name, machine, command)
        samples = capture(machine, program)
        data = perf_data(machine, program, samples, name.endswith("-chains"))
        (HERE / f"{name}.data.gz").write_bytes(gzip.compress(data, mtime=0))
        (SEEDS / name).write_bytes(fuzz_seed(machine, program, samples))
        print(f"{name}: {len(samples)} samples")


if __name__ == "__main__":
    main()
