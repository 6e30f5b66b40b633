// Parses a perf_event_attr, which describes one event and says which fields its records have.
//
// A sample has no layout of its own: the bits of its attr's `sample_type` select its fields. So the places of
// the fixed fields are worked out here, once for each attr.
#pragma once

#include "core/base/arena.h"
#include "core/base/bytes.h"
#include "formats/perfdata/wire.h"

/** Offsets from a sample's header; 0 for a field that is absent. */
struct pc_sample_layout {
    uint8_t ip, tid, time, addr, id, stream_id, cpu, period;
    uint8_t fixed_bytes; // Up to the first field whose size varies.
};

struct pc_wire_attr {
    struct pc_bytes stored;
    uint64_t offset; // In the file.
    pc_u64_vec ids;

    uint32_t type, bp_type, sample_stack_user;
    int32_t clockid;
    uint64_t config, bp_addr, interval, sample_type, read_format, branch_sample_type;
    uint64_t flags; // In little-endian bit order, whatever the file's.
    uint64_t sample_regs_user, sample_regs_intr;

    struct pc_sample_layout layout;
    uint8_t sample_id_bytes; // At the end of the kernel's other records.
    uint64_t implied_period; // Of a sample that has no PERIOD field.
    bool lacks_periods;      // Neither its samples nor the attr tell their periods.

    const char *name;            // NULL until the dialect has named it.
    bool is_switch_out, is_wait; // As perf's reader has found by the name.
    uint64_t samples;            // How many of its records have been read.
};

/** Fields that `stored` is too short for are 0. Borrows `stored`. */
struct pc_wire_attr pc_wire_attr_parse(struct pc_bytes stored, bool big_endian);
/** Whether the event is an added counter or a dummy, and so has no samples of its own. */
bool pc_wire_attr_is_never_sampled(const struct pc_wire_attr *attr);

static inline unsigned pc_bit_count(uint64_t bits) {
    return (unsigned)__builtin_popcountll(bits);
}
