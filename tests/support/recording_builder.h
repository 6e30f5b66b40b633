// PERFILE2 files made in code. It shares nothing with the writers, or their mistakes would cancel.
// Everything lasts until the end of the test.
#pragma once

#include "formats/perfdata/wire.h"
#include "tests/support/test.h"

/** Appends values in the file's byte order, as `layout` says: `h`, `u` and `U` take an integer and give
 *  16, 32 and 64 bits (pass a `U` as a uint64_t, say with U64()). `z` takes text and adds its NUL, `Z` also
 *  pads it to 8, and `s` puts a 32-bit length before it. `b` takes a struct pc_bytes. */
void pc_build(struct pc_buffer *out, bool big_endian, const char *layout, ...);
#define U64(value) ((uint64_t)(value))

/** A little-endian blob of that layout. */
struct pc_bytes pc_build_bytes(const char *layout, ...);

struct pc_built_attr {
    uint32_t type;
    uint64_t config, period, sample_type, read_format, flags, branch_sample_type, regs_user;
    uint64_t id; // 0 for none.
};

struct pc_builder {
    bool big_endian, pipe;
    uint32_t attr_bytes; // 112 unless set.
    struct pc_built_attr attrs[4];
    size_t attr_count;
    struct pc_buffer data;
    struct pc_bytes features[PC_FEATURE_BITS]; // NULL data for none.
};

/** With one attr: the software clock, IP, TID, TIME, PERIOD and CALLCHAIN, and sample_id_all. */
struct pc_builder *pc_builder_create(void);
struct pc_bytes pc_builder_finish(const struct pc_builder *b);

/** A record whose body is as for pc_build(). Returns its offset in `data`. */
size_t pc_builder_record(struct pc_builder *b, uint32_t type, unsigned misc, const char *layout, ...);

/* These fit that attr, with or without sample_id_all. A pid of -1 maps in the kernel. */
void pc_builder_comm(struct pc_builder *b, uint64_t time, int pid, int tid, const char *name);
void pc_builder_mmap(struct pc_builder *b, uint64_t time, int pid, uint64_t start, uint64_t length,
                     const char *path);
void pc_builder_fork(struct pc_builder *b, uint64_t time, int pid, int tid, int ppid, int ptid);
/** In user mode, with period 1; the ip is the chain's first frame. */
size_t pc_builder_sample(struct pc_builder *b, uint64_t time, int pid, int tid, struct pc_bytes chain);

/** A call chain, which the builder puts in the file's byte order. */
#define CHAIN(...) pc_bytes_of((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))
#define IN_KERNEL (UINT64_MAX - 127)
#define IN_USER (UINT64_MAX - 511)

/** The samples as recorded, as pc_test_samples() prints them. */
struct pc_test_result pc_builder_samples(const struct pc_builder *b, const char *format);
