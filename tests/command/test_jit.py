"""A jitdump's code in a whole conversion."""

import struct

import harness

CODE = 0x50000
SAMPLE_IP_TID_TIME, SAMPLE_ID_ALL, USE_CLOCKID, CLOCK_MONOTONIC = 7, 1 << 18, 1 << 25, 1


def record(kind, body):
    return struct.pack("<IHH", kind, 2, 8 + len(body)) + body


def mapping(time, start, path):
    return record(1, struct.pack("<IIQQQ24sIIQ", 7, 7, start, 0x1000, 0, path, 7, 7, time))


def sample(time):
    return record(9, struct.pack("<QIIQ", CODE, 7, 7, time))


def code_load(time, name):
    body = struct.pack("<IIQQQQ", 7, 7, CODE, CODE, 1, time) + name + b"\0\xc3"
    return struct.pack("<IIQ", 0, 16 + len(body), time) + body


class Jitdump(harness.TestCase):
    def test_code_outlasts_a_change_of_protection_until_it_is_replaced(self):
        header = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 7, 0, 0)
        self.write("jit-7.dump", header + code_load(10, b"first") + code_load(50, b"second"))
        flags = SAMPLE_ID_ALL | USE_CLOCKID
        attr = struct.pack("<IIQQQQQ44xi", 1, 96, 0, 1, SAMPLE_IP_TID_TIME, 0, flags, CLOCK_MONOTONIC)
        records = [record(64, attr), mapping(1, 0x1000, b"/app/jit-7.dump"), mapping(2, CODE, b"//anon")]
        records += [sample(5), sample(20), mapping(30, CODE, b"//anon"), sample(40), sample(60)]
        path = self.write("perf.data", b"PERFILE2" + struct.pack("<Q", 16) + b"".join(records))
        profile = harness.to_pprof("--raw", path)
        stacks = profile.stacks(next(iter(profile.types)))
        self.assertEqual(stacks, {(None,): 1, ("first",): 2, ("second",): 1})
