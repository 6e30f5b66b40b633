"""The installed package, against the command and against the totals that the recorders' own tools give."""

import collections
import contextlib
import copy
import gc
import gzip
import html
import io
import json
import os
import pickle
import re
import signal
import sys
import threading
import unittest
import zipfile
from pathlib import Path

import perfconv

import harness
from harness import CORPUS, DEMO, ROOT, SYMFS

UNNAMED = CORPUS / "perf" / "stack-dumps.data"
SLOWER = CORPUS / "simpleperf" / "slower.data"
SHADE = "game::Renderer::shade(double) const"


def command(*arguments, **options):
    return harness.perfconv(*arguments, **options).stdout


class Pipe:
    """A file object that can only be read, and only a little at a time."""

    def __init__(self, content):
        self._file = io.BytesIO(content)
        self.threads = set()

    def read(self, size):
        self.threads.add(threading.current_thread())
        return self._file.read(min(size, 5000))


class Converting(harness.TestCase):
    def test_every_format_is_the_commands(self):
        with open(DEMO, "rb") as file:
            profile = perfconv.read(file)
        for name in harness.formats("write"):
            with self.subTest(name):
                command("--symfs", SYMFS, "--to", name, "-o", self.scratch / name, DEMO)
                wanted = (self.scratch / name).read_bytes()
                options = {"to": name, "symfs": SYMFS, "side_files": lambda *_: None}
                self.assertEqual(perfconv.convert(DEMO, **options), wanted)
                self.assertEqual(profile.write(**options), wanted)

    def test_kinds_of_source(self):
        content = DEMO.read_bytes()
        wanted = perfconv.convert(DEMO, to="folded")
        padded = open(self.write("padded", b"junk" + content), "rb")  # noqa: SIM115
        padded.read(4)
        pipe = Pipe(content)
        with padded, gzip.open(self.write("packed", gzip.compress(content))) as unpacking:
            for source in (str(DEMO), content, bytearray(content), io.BytesIO(content), pipe, padded, unpacking):
                self.assertEqual(perfconv.convert(source, to="folded", jobs=4), wanted, type(source))
        self.assertEqual(pipe.threads, {threading.current_thread()})
        with open(DEMO) as text, self.assertRaisesRegex(TypeError, "binary mode"):
            perfconv.convert(text)

    def test_a_file_object_is_left_at_its_end(self):
        with open(DEMO, "rb") as file:
            perfconv.info(file)
            self.assertEqual(file.tell(), DEMO.stat().st_size)

    def test_an_open_file_keeps_its_output_private(self):
        path = self.scratch / "private.data"
        path.write_bytes(b"skipped" + DEMO.read_bytes())
        path.chmod(0o600)
        with open(path, "rb") as file:
            file.read(len("skipped"))
            perfconv.convert(file, self.scratch / "out.folded")
        self.assertEqual((self.scratch / "out.folded").stat().st_mode & 0o777, 0o600)
        self.assertEqual((self.scratch / "out.folded").read_bytes(), perfconv.convert(DEMO.read_bytes(), to="folded"))

    def test_a_profile_of_an_open_file_keeps_its_outputs_private(self):
        path = self.write("private.data", DEMO.read_bytes())
        path.chmod(0o600)
        with open(path, "rb") as file:
            profile = perfconv.read(file)
        for name, to in (("a", "folded"), ("b", "hiperf"), ("c", "hiperf")):  # A recording reads the input again.
            profile.write(self.scratch / name, to=to)
            self.assertEqual((self.scratch / name).stat().st_mode & 0o777, 0o600)
            self.assertEqual((self.scratch / name).read_bytes(), perfconv.convert(DEMO.read_bytes(), to=to))

    def test_kinds_of_output(self):
        wanted = perfconv.convert([DEMO, SLOWER], to="folded")
        report = perfconv.convert([DEMO, SLOWER], self.scratch / "a.folded")
        with open(self.scratch / "b.folded", "wb") as file:
            perfconv.convert([DEMO, SLOWER], file)
        self.assertEqual([path.read_bytes() for path in self.scratch.iterdir()], [wanted, wanted])
        samples = sum(harness.expected_events(path)["cpu-clock"][0] for path in (DEMO, SLOWER))
        self.assertEqual((report.status, report.format, report.samples.written), ("ok", "simpleperf", samples))

    def test_side_files_are_those_of_the_folder(self):
        perfconv.convert(DEMO, self.scratch / "out", to="perf")
        folder = self.scratch / "out.symfs"
        files = {}
        data = perfconv.convert(DEMO.read_bytes(), to="perf", no_files=True, side_files=files.__setitem__)
        self.assertEqual(data, (self.scratch / "out").read_bytes())
        self.assertIn("demo/demo", files)
        self.assertEqual(files, {name: (folder / name).read_bytes() for name in files})
        named = perfconv.convert(data, to="folded", no_files=True, provider=lambda it: files.get(it.path[1:]))
        self.assertIn(SHADE.encode(), named)

    def test_forms_of_option(self):
        tids = perfconv.read(DEMO).table("threads")["tid"][:2]
        for options, arguments in [
            ({"tid": tids, "raw": True, "strict": False}, ["--tid", f"{tids[0]},{tids[1]}", "--raw"]),
            ({"time": (0.05, None), "from_": "simpleperf"}, ["--time", "0.05,"]),
            ({"time": [0.05, 0.1]}, ["--time", "0.05,0.1"]),
            ({"label": {"a": 1, "b": "x"}, "focus": None}, ["--label", "a=1", "--label", "b=x"]),
            ({"to": "top", "min_percent": 2.5, "rows": 3}, ["--to", "top", "--min-percent", "2.5", "--rows", 3]),
        ]:
            with self.subTest(options):
                wanted = command("--symfs", SYMFS, *arguments, "-o", "-", DEMO)
                self.assertEqual(perfconv.convert(DEMO, symfs=SYMFS, **options), wanted)

    def test_no_option_is_dropped_in_silence(self):
        for options in ({"rwa": None}, {"rows": 3}, {"normalize": True}, {"raw": "no"}, {"pid": []}, {"pid": "x"}):
            with self.subTest(options), self.assertRaisesRegex(perfconv.UsageError, next(iter(options))):
                perfconv.convert(DEMO, **options)

    def test_info(self):
        self.assertEqual(
            perfconv.info(DEMO, symfs=SYMFS), json.loads(command("info", "--json", "--symfs", SYMFS, DEMO))
        )
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.write(DEMO, "a")
            members.write(UNNAMED, "b")
        self.assertEqual([it["format"] for it in perfconv.info_all(archive.getvalue())], ["simpleperf", "perf"])
        self.assertRaisesRegex(perfconv.UsageError, "info_all", perfconv.info, archive.getvalue())

    def test_diff(self):
        wanted = json.loads(command("diff", "--json", "--symfs", SYMFS, DEMO, SLOWER))
        self.assertEqual(perfconv.diff(DEMO, SLOWER, symfs=SYMFS), wanted)
        base, new = perfconv.read(DEMO, symfs=SYMFS), perfconv.read(SLOWER, symfs=SYMFS)
        self.assertEqual(perfconv.diff(base, new), wanted)
        self.assertEqual([perfconv.diff(base, it, fail_above=5)["gate"]["passed"] for it in (base, new)], [True, False])
        perfconv.diff(base, new, self.scratch / "change.svg")
        self.assertIn(b"<svg", (self.scratch / "change.svg").read_bytes())
        self.assertRaisesRegex(perfconv.UsageError, "different options", perfconv.diff, base, perfconv.read(SLOWER))


class Failing(harness.TestCase):
    def test_exceptions_carry_the_report(self):
        for error, source, options in [
            (perfconv.FormatError, b"\0\1\2 nothing known", {}),
            (perfconv.FileError, self.scratch / "missing", {}),
            (perfconv.LimitError, DEMO, {"max_stack_depth": 2}),
            (perfconv.StrictError, DEMO.read_bytes()[:30000], {"strict": True}),
        ]:
            for function in (perfconv.convert, perfconv.read):
                with self.subTest(error), self.assertRaises(error) as caught:
                    function(source, **options)
                copy = pickle.loads(pickle.dumps(caught.exception))
                self.assertEqual((copy.report.status, copy.report.error), ("failed", str(caught.exception)))

    def test_damage_warns_and_has_a_note(self):
        with self.assertWarns(perfconv.DamageWarning) as caught:
            report = perfconv.read(DEMO.read_bytes()[:30000]).report
        self.assertEqual((caught.filename, report.status), (__file__, "damaged"))
        damage = [(note.code, note.offset, note.text) for note in report.notes if note.kind == "damage"]
        self.assertEqual(damage, [("damaged-input", it["offset"], it["what"]) for it in report.json["damage"]])
        self.assertTrue(damage)

    def test_notes_have_codes(self):
        report = perfconv.convert(UNNAMED, io.BytesIO(), cpu=4095)
        codes = {(note.kind, note.code) for note in report.notes}
        self.assertLessEqual({("filtered", "filter"), ("unwinding", "binary-missing")}, codes)

    def test_an_exception_of_a_callback_is_the_cause(self):
        cause = ConnectionResetError(104, "reset")

        def fail(*_):
            raise cause

        broken = type("Broken", (), {"read": fail, "write": fail})()
        for source, output, options in [(broken, None, {}), (DEMO, broken, {}), (UNNAMED, None, {"provider": fail})]:
            with self.assertRaisesRegex(perfconv.FileError, "reset") as caught:
                perfconv.convert(source, output, **options)
            self.assertIs(caught.exception.__cause__, cause)

    @contextlib.contextmanager
    def endless_input(self, then):
        """A FIFO whose writer stays silent, and calls `then` once the library waits for it."""
        path = self.scratch / "fifo"
        os.mkfifo(path)
        ended = threading.Event()

        def hold_open():
            with open(path, "wb"):
                then()
                ended.wait()

        thread = threading.Thread(target=hold_open)
        thread.start()
        try:
            yield path
        finally:
            ended.set()
            thread.join()

    def test_ctrl_c_ends_a_job_that_holds_no_gil(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        with self.endless_input(lambda: os.kill(os.getpid(), signal.SIGINT)) as path:
            self.assertRaises(KeyboardInterrupt, perfconv.convert, path, self.scratch / "out.pb.gz")
        self.assertEqual(list(self.scratch.iterdir()), [path])

    def test_ctrl_c_within_a_callback(self):
        def interrupt(_):
            raise KeyboardInterrupt

        self.assertRaises(KeyboardInterrupt, perfconv.read, UNNAMED, provider=interrupt)

    def test_timeout_and_progress_cancel(self):
        with self.endless_input(lambda: None) as path:
            self.assertRaisesRegex(perfconv.CancelledError, "timeout", perfconv.read, path, timeout=0.3)
        totals = []
        self.assertRaises(perfconv.CancelledError, perfconv.read, DEMO, progress=lambda _, n: bool(totals.append(n)))
        self.assertEqual(totals, [DEMO.stat().st_size])


class Providing(harness.TestCase):
    def test_binaries(self):
        wanted = perfconv.convert(UNNAMED, to="folded", symfs=SYMFS)
        self.assertIn(SHADE.encode(), wanted)
        for form in (Path, Path.read_bytes, lambda it: it.open("rb"), lambda it: Pipe(gzip.compress(it.read_bytes()))):

            def provide(request, form=form):
                return form(SYMFS / request.path[1:]) if request.path.startswith("/demo/") else None

            self.assertEqual(
                perfconv.convert(UNNAMED.read_bytes(), to="folded", no_files=True, provider=provide), wanted
            )

    def test_a_debug_file_adds_inlined_calls(self):
        stripped = self.scratch / "stripped"
        harness.run(harness.require("strip"), "-o", stripped, SYMFS / "demo/demo")
        store = {"binary": stripped}

        def functions():
            profile = perfconv.read(
                UNNAMED, provider=lambda it: store.get(it.kind) if it.path == "/demo/demo" else None
            )
            return {row["function"]: row["inlined"] for row in profile.table("frames")}

        self.assertNotIn(SHADE, functions())
        store["debug_file"] = (SYMFS / "demo/demo").read_bytes()
        self.assertTrue(functions()["double game::blend<double>(double, double)"])

    def test_kallsyms_of_another_boot(self):
        symbols = b"ffffffff91000000 T _text\nffffffff91000010 T all_of_the_kernel\nffffffff93000000 T _end\n"
        profile = perfconv.read(CORPUS / "perf" / "demo.data", provider=lambda it: {"kallsyms": symbols}.get(it.kind))
        self.assertEqual({row["function"] for row in profile.table("frames") if row["kernel"]}, {"all_of_the_kernel"})

    def test_a_profile_asks_once(self):
        requests = []
        profile = perfconv.read(UNNAMED, provider=requests.append)
        asked = len(requests)
        profile.write(to="svg"), profile.top(), profile.table("frames")
        self.assertEqual(len(requests), asked)
        self.assertEqual(len(set(requests)), asked)

    def test_each_version_gets_its_own_mapping(self):
        def upload(version):
            header = f"# app_package_name : shop\n# app_versioncode : {version}\n"
            return f"{header}app 1/1 {version}.0: 1 cpu-clock:\n\t10 a.b.c (/data/base.apk)\n\n".encode()

        def provide(request):
            if (request.kind, request.app) == ("proguard", "shop") and request.version != "3":
                return f"shop.V{request.version} -> a.b:\n    void run() -> c\n".encode()
            return None

        profile = perfconv.read(map(upload, [1, 2, 3]), no_files=True, provider=provide)
        self.assertEqual([it.frames[0].function for it in profile.samples()], ["shop.V1.run", "shop.V2.run", "a.b.c"])

    def test_the_upload_handler_of_the_docs(self):
        example = ROOT / "examples" / "upload_handler.py"
        self.assertIn(
            re.findall(r"```python\n(def handle_upload.*?)```", (ROOT / "docs/python.md").read_text(), re.S)[0],
            example.read_text(),
        )
        for mapping in harness.to_pprof("--symfs", SYMFS, UNNAMED).mappings:
            if mapping.file.startswith("/demo/"):
                self.write(f"store/{mapping.build_id}", (SYMFS / mapping.file[1:]).read_bytes())

        def answer(upload):
            return harness.run(sys.executable, example, upload, self.scratch / "store", self.scratch).stdout.decode()

        self.assertRegex(answer(UNNAMED), r"^200 .*game::")
        self.assertIn(b"game::", gzip.decompress((self.scratch / "profile.pb.gz").read_bytes()))
        self.assertRegex(answer(self.write("junk", b"\0\1")), "^422")
        self.assertRegex(answer(self.write("deep", "f;" * 1_000_000 + "f 1\n")), "^413")


class Profiles(harness.TestCase):
    def test_samples_add_up_to_the_recorders_totals(self):
        for recording in harness.recordings("perf", "simpleperf", "hiperf"):
            totals = collections.defaultdict(lambda: (0, 0))
            for sample in perfconv.read(recording, raw=True).samples():
                totals[sample.event] = totals[sample.event][0] + sample.count, totals[sample.event][1] + sample.period
            wanted = {name: it for name, it in harness.expected_events(recording).items() if it[0]}
            self.assertEqual(totals, wanted, recording)

    def test_stacks_are_those_of_the_pprof(self):
        profile = perfconv.read(CORPUS / "perf" / "demo.data", symfs=SYMFS)
        got, wanted = collections.Counter(), collections.Counter()
        for sample in profile.samples():
            got[tuple(it.function for it in sample.frames if (it.module or "").startswith("/demo/"))] += sample.period
        for sample in harness.decode_pprof(profile.write()).samples:
            wanted[
                tuple(it.function for it in sample.frames if it.mapping and it.mapping.file.startswith("/demo/"))
            ] += sample.values["cpu-clock"]
        self.assertEqual(got, wanted)
        frames = profile.table("frames")
        self.assertIn(True, frames["inlined"])
        self.assertEqual({it for ids in profile.table("stacks")["frames"] for it in ids}, set(range(len(frames))))

    def test_top_has_the_rows_of_the_command(self):
        profile = perfconv.read(DEMO, symfs=SYMFS)
        for options in ({}, {"by": "line"}, {"by": "thread"}, {"callers": "shade"}, {"tree": True}, {"focus": "shade"}):
            arguments = [f"--{key}" + ("" if it is True else f"={it}") for key, it in options.items()]
            wanted = json.loads(command("top", "--json", "--symfs", SYMFS, *arguments, DEMO))["events"][0]["rows"]
            self.assertEqual([{key: row[key] for key in wanted[0]} for row in profile.top(**options)], wanted, options)
        self.assertEqual(len(profile.top(callers="no such function")), 0)

    def test_text_stays_text(self):
        profile = perfconv.read(b'main;<script>"\xff\x1b 1\n')
        self.assertIn('<script>"\ufffd\x1b', profile.table("frames")["function"])
        self.assertNotIn("\x1b", repr(profile.top()))
        self.assertNotIn("<script", profile.top()._repr_html_())
        frame = re.fullmatch(
            r'<iframe sandbox="[^"]*" style="[^"]*" srcdoc="([^"<]*)"></iframe>', profile._repr_html_()
        )
        self.assertEqual(html.unescape(frame[1]), profile.write(to="flamegraph").decode())

    def test_a_closed_profile_leaves_its_tables(self):
        with perfconv.read(b"main;f 3\n") as profile:
            table = profile.table("samples")
        self.assertEqual((table["period"], table["time_ns"]), ([3], [None]))
        self.assertRaisesRegex(perfconv.UsageError, "closed", profile.top)

    def test_nothing_frees_a_profile_that_is_in_use(self):
        profile = perfconv.read(DEMO)
        self.assertRaisesRegex(TypeError, "copied", copy.copy, profile)
        for misuse in (profile.close, profile.top):
            output = type("Output", (), {"write": lambda *_, misuse=misuse: misuse()})()
            with self.assertRaisesRegex(perfconv.FileError, "cannot write") as caught:
                profile.write(output, to="folded")
            self.assertIsInstance(caught.exception.__cause__, perfconv.UsageError)
        self.assertEqual(perfconv.diff(profile, profile), perfconv.diff(DEMO, DEMO))

    def test_the_stubs_are_up_to_date(self):
        folder = ROOT / "bindings" / "python"
        made = harness.run(sys.executable, "-c", (folder / "option_stubs.py").read_text()).stdout.decode()
        self.assertEqual(made, (folder / "perfconv" / "_options.pyi").read_text())


class Arrow(unittest.TestCase):
    def setUp(self):
        try:
            import duckdb
        except ImportError:
            self.skipTest("DuckDB is not installed")
        self.database = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 2})
        self.addCleanup(self.database.close)

    def load(self, profile, *names):
        for name in names:
            self.database.register("source", profile.table(name))
            self.database.execute(f"create table {name} as from source")
            self.database.unregister("source")

    def query(self, text):
        return self.database.execute(text).fetchall()

    def test_every_table_arrives_whole(self):
        profile = perfconv.read(CORPUS / "perf" / "demo.data", CORPUS / "folded" / "demo.folded", symfs=SYMFS)
        for name in ("samples", "stacks", "frames", "threads", "events", "top"):
            self.load(profile, name)
            self.assertEqual(self.query(f"from {name}"), [tuple(row.values()) for row in profile.table(name)], name)

    def test_a_join_gives_the_table_of_top(self):
        profile = perfconv.read(DEMO)
        self.load(profile, "samples", "frames")
        hottest = "select function, sum(period) from samples join frames on frame = id group by 1 order by 2 desc"
        self.assertEqual(self.query(hottest)[0], (SHADE, profile.top()[0]["self"]))

    def test_several_batches(self):
        count = 130_001
        self.load(
            perfconv.read("".join(f"main;f{i} {i}\n" for i in range(1, count + 1)).encode()),
            "samples",
            "frames",
            "stacks",
        )
        matching = "from samples join stacks on stack = stacks.id join frames on frames[1] = frames.id"
        self.assertEqual(
            self.query(f"select count(*) {matching} where function = 'f' || period and cpu is null"), [(count,)]
        )

    def test_a_stream_outlives_its_table_and_is_then_freed(self):
        capsules = [perfconv.read(b"main 7\n").table("samples").__arrow_c_stream__()]
        gc.collect()
        perfconv.read(b"other 1\n").table("samples")
        self.assertEqual(len(perfconv._table._capsules._lent), 1)
        capsules.clear()
        perfconv.read(b"other 1\n").table("samples")
        self.assertEqual(perfconv._table._capsules._lent, [])


if __name__ == "__main__":
    unittest.main()
