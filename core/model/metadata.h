// What an input says about the machine and the run, under keys that mean the same for every recorder.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"

enum pc_metadata_key {
    PC_META_RECORDER, // "perf", "simpleperf" or "hiperf".
    PC_META_RECORDER_VERSION,
    PC_META_COMMAND, // The recorder's command line, joined by spaces.
    PC_META_HOSTNAME,
    PC_META_KERNEL, // As `uname -r`.
    PC_META_ARCH,   // As `uname -m`.
    PC_META_CPU,
    PC_META_DEVICE,
    PC_META_OS_VERSION,
    PC_META_OS_BUILD,
    PC_META_OS_BUILD_TYPE,
    PC_META_SDK_VERSION,
    PC_META_APP,
    PC_META_APP_VERSION,
    PC_META_APP_TYPE,
    PC_META_CLOCK, // Of the samples: "monotonic", "perf" and so on.
    PC_META_COUNT
};

/** How a recording of time off the CPU is to be read. */
enum pc_offcpu_timing {
    PC_OFFCPU_NOT_TRACED,
    // A switch-out sample lasts until its thread is switched in or sampled; others keep their period.
    PC_OFFCPU_UNTIL_SWITCH_IN,
    // Every sample lasts until the next of its thread, whatever its event.
    PC_OFFCPU_UNTIL_NEXT_SAMPLE,
};

struct pc_metadata_pair {
    const char *key, *value;
};

/** Whatever is unknown is NULL or 0. */
struct pc_metadata {
    const char *text[PC_META_COUNT];
    PC_VEC(struct pc_metadata_pair) other; // What has no place above, such as a user's meta info.
    uint32_t cpu_count;
    uint64_t memory_kib;
    uint64_t wall_start_ns; // Since 1970, of the first sample.
    uint64_t wall_end_ns;   // Where the recorder notes only when it ended.
    uint64_t duration_ns;   // Of an input without times; others' follows from the samples.
    bool system_wide;
    bool measures_waits; // It has the event of `perf record --off-cpu`, whose samples are finished waits.
    enum pc_offcpu_timing offcpu;
};

/** A name in snake case, such as "os_build". */
const char *pc_metadata_name(enum pc_metadata_key key);
/** Copies `text`; an empty one is ignored. */
void pc_metadata_set(struct pc_arena *arena, struct pc_metadata *metadata, enum pc_metadata_key key,
                     struct pc_bytes text);
void pc_metadata_add_other(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes key,
                           struct pc_bytes value);
void pc_metadata_copy(struct pc_arena *arena, struct pc_metadata *to, const struct pc_metadata *from);

enum pc_arch { PC_ARCH_UNKNOWN, PC_ARCH_X86, PC_ARCH_X86_64, PC_ARCH_ARM, PC_ARCH_ARM64, PC_ARCH_RISCV64 };

/** The kernel's architecture, which says nothing of a process's word size. */
enum pc_arch pc_metadata_arch(const struct pc_metadata *metadata);
