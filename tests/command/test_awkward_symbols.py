"""Symbols and binaries that make converters quadratic, or lead them astray. See awkward.py."""

import json
import resource
import zlib
from struct import pack

import awkward
import harness
import recording_builder as build
from recording_builder import BUILD_ID, BUILD_ID_NOTE, PAGE, TEXT, elf, embedded, mmap, recording, sample, symtab


def functions(count):
    return symtab(b"".join(build.symbol(i) for i in range(count)))


def named(name):
    return recording([mmap(b"/l"), sample(PAGE)], build.stored_symbols(b"/l", [(0, 9, name)]))


def builds_of_one_path(count):
    return [build.mmap_build(b"/l", pack("<I", i + 1) * 5) + sample(TEXT) for i in range(count)]


def visits(paths):
    return [mmap(path) + sample(TEXT) for path in paths]


class Segments(awkward.TestCase):
    @awkward.linear
    def test_long_names_while_the_kernel_keeps_moving(self, n):
        """Each move ends a segment, and large tables of symbols make naming worth dividing."""
        for page in (1, 2, 3):
            symbols = build.symbol(0, 32) + build.symbol(63) * 10_001
            self.write(f"symfs/l{page}", elf(symtab(symbols, b"_ZN" + b"3abc" * (n // 2) + b"Ev")))
        records = [mmap(b"/l%d" % page, page) for page in (1, 2, 3)]
        for i in range(n):
            records += [
                build.mmap_kernel(2**64 - 2**24 + i % 2 * PAGE, 1),
                sample(TEXT, TEXT + PAGE + 1, TEXT + 2 * PAGE + 1),
            ]
        self.check(recording(records), n)


class Demangling(awkward.TestCase):
    def test_a_name_that_takes_exponential_time(self):
        name = "_ZN1Acv" + "T_I" * 60 + "i" + "E" * 60 + "Ev"
        self.assertEqual(self.folded(named(name.encode())), f"{name} 1\n")

    def test_a_name_that_takes_megabytes_of_stack(self):
        name = b"_Z1fIiEvFvN1a" + b"IE" * 246 + b"E" + b"RT_" * 164 + b"ESFZ_"
        small_stack = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))}
        self.assertIn(name, harness.perfconv("--to", "folded", "-j1", "-", stdin=named(name), **small_stack).stdout)


class Confinement(awkward.TestCase):
    def test_the_debug_link_of_the_root_itself(self):
        debug_file = elf([*symtab(build.symbol(0), b"found"), BUILD_ID_NOTE])
        image = elf([BUILD_ID_NOTE, build.debug_link(b"linked")])
        data = recording(visits([b"/"]), embedded({b"/": image}))
        self.write("linked", debug_file)
        self.assertNotIn("found", self.folded(data))
        self.write("symfs/linked", debug_file)
        self.assertIn("found", self.folded(data))


class Aliases(awkward.TestCase):
    @awkward.linear
    def test_stored_symbols_under_many_build_ids(self, n):
        few = n // 10
        symbols = [(i, 1, b"f") for i in range(n)]
        self.check(recording(builds_of_one_path(few), build.stored_symbols(b"/l", symbols)), few)

    @awkward.linear
    def test_an_image_under_many_build_ids(self, n):
        few = n // 10
        self.check(recording(builds_of_one_path(few), embedded({b"/l": elf(text_bytes=512 * n)})), few)

    @awkward.linear
    def test_a_binary_under_many_paths(self, n):
        few = n // 10
        self.write("symfs/l", elf(functions(n)))
        for link in "01":
            (self.symfs / link).symlink_to(".")
        self.check(recording(visits(f"/{'/'.join(f'{i:b}')}/l".encode() for i in range(few))), few)

    @awkward.linear
    def test_images_that_share_a_debug_file(self, n):
        few = n // 10
        self.write(f"symfs/.build-id/01/{BUILD_ID[1:].hex()}.debug", elf([*functions(n), BUILD_ID_NOTE]))
        images = {b"/l%d" % i: elf([BUILD_ID_NOTE]) + b"%d" % i for i in range(few)}
        self.check(recording(visits(images), embedded(images)), few)

    @awkward.linear
    def test_entries_of_a_package_that_overlap(self, n):
        few = n // 10

        def header(i):
            return pack("<16sHHI3QI6H", b"\x7fELF\2\1\1", 3, 62, 1, 0, 0, 94 * (few - i) - 30, 0, 64, 0, 0, 64, few, 0)

        body = b"".join(build.ENTRY_HEADER + header(i) for i in range(few)) + bytes(64 * few)
        entries = [(b"%d/x.so" % i, 94 * i, len(body) - 94 * i - 30) for i in range(few)]
        self.write("symfs/a.apk", build.package(body, entries))
        self.check(recording([build.mmap_build(b"/a.apk!x.so", BUILD_ID), sample(TEXT)]), 1)


class Searches(awkward.TestCase):
    @awkward.linear
    def test_many_sections_and_many_addresses(self, n):
        samples = [build.sample_with_dump(TEXT + i) for i in range(2 * n)]
        image = elf(text_bytes=2 * n, empty_sections=n)
        self.check(recording([mmap(b"/l", pages=n), *samples], embedded({b"/l": image}), build.WITH_DUMPS), 2 * n)

    @awkward.linear
    def test_a_large_debug_file_and_many_modules(self, n):
        few = n // 10
        self.write("symfs/l", elf([build.debug_link(b"d")]))
        self.write("symfs/d", elf(text_bytes=4096 * n))
        self.check(recording(visits(b"/%d/../l" % i for i in range(few))), few)

    @awkward.linear
    def test_many_kernel_symbols_and_many_mappings(self, n):
        kernel = 2**64 - 2**31
        starts = range(kernel, kernel + 4 * n * PAGE, PAGE)
        records = [build.mmap_kernel(start, kernel) + sample(start, misc=build.KERNEL) for start in starts]
        data = recording(records, embedded({b"[kernel.kallsyms]": elf(functions(4 * n))}))
        self.check(data, 4 * n)


class Expansions(awkward.TestCase):
    def test_names_that_overlap(self):
        symbols = b"".join(build.symbol(i, name_at=1 + i) for i in range(100))
        image = elf(symtab(symbols, b"x" * 20000), text_bytes=100)
        samples = [sample(TEXT + i) for i in range(100)]
        self.check_expansion(recording([mmap(b"/l"), *samples], embedded({b"/l": image})))

    def test_a_jitdump_in_many_processes(self):
        self.write("symfs/jit-1.dump", build.jitdump([2 * PAGE + 16 * i for i in range(500)]))
        data = recording([mmap(b"/jit-1.dump", pid=pid) + sample(2 * PAGE, pid=pid) for pid in range(100, 200)])
        self.assertEqual(self.folded(data), "jitted 100\n")
        self.check_expansion(data)

    def test_a_long_unwind_program_and_many_addresses(self):
        cie = pack("<IB", 0xFFFFFFFF, 1) + b"\0\1\x78\x10\x0c\7\x08\x90\1"
        fde = pack("<IQQ", 0, build.TEXT_VADDR, 200) + b"\x0a\x0b" * 10000
        image = elf([(b".debug_frame", 1, 0, 0, b"".join(pack("<I", len(e)) + e for e in (cie, fde)))], text_bytes=200)
        stack = b"".join(pack("<Q", TEXT + 2 + i) for i in range(100))
        records = [mmap(b"/l"), build.sample_with_dump(TEXT, stack)]
        self.check_expansion(recording(records, embedded({b"/l": image}), build.WITH_DUMPS))


class LeftOut(awkward.TestCase):
    """What is too large costs its own names, and the report says so."""

    def check_left_out(self, data, name, *limit):
        self.assertIn(name, self.folded(data))
        self.assertTrue(self.folded(data, *limit).startswith("["))
        self.assertIn(limit[0], json.dumps(self.convert(data, *limit)))

    def test_a_compressed_section(self):
        packed = pack("<I4xQQ", 1, 2 << 20, 1) + zlib.compress(build.symbol(0).ljust(2 << 20, b"\0"))
        image = elf(symtab(packed, b"unpacked", flags=0x800))
        self.check_left_out(recording(visits([b"/l"]), embedded({b"/l": image})), "unpacked", "--max-unpacked", "1M")

    def test_a_perf_map_whose_last_line_replaces_its_first(self):
        others = "".join(f"{2 * PAGE + i:x} 1 f\n" for i in range(100000))
        self.write("symfs/tmp/perf-1.map", f"{PAGE:x} 9 old\n{others}{PAGE:x} 9 new\n")
        self.check_left_out(recording([mmap(b"//anon"), sample(PAGE)]), "new", "--max-memory", "8M")
