// Parses the first bytes of a PERFILE2 file, and tells which recorder wrote it.
//
// All three recorders use the same magic. Their feature bits tell them apart: perf's are below 64,
// simpleperf's begin at 128 and hiperf's at 192. A file that has none, as a killed recorder leaves it, is
// judged by its first records, or else by its attr.
#pragma once

#include "core/model/format.h"
#include "formats/perfdata/wire.h"

enum pc_dialect { PC_DIALECT_PERF, PC_DIALECT_SIMPLEPERF, PC_DIALECT_HIPERF };

struct pc_section {
    uint64_t offset, size;
};

struct pc_header {
    bool big_endian;
    bool pipe;   // Everything is a record; the fields below are 0.
    bool zeroed; // The recorder never wrote it, and the fields below were worked out from what follows.
    uint64_t attr_entry_bytes;
    struct pc_section attrs, data, event_types;
    uint64_t features[PC_FEATURE_BITS / 64];
};

/** False if `head` holds no whole header, nor the remains of a file whose header is all zeros. */
bool pc_header_parse(struct pc_bytes head, struct pc_header *out);

static inline bool pc_header_has_feature(const struct pc_header *header, unsigned bit) {
    return header->features[bit / 64] >> bit % 64 & 1;
}

/** The probe of each dialect. */
enum pc_match pc_dialect_probe(struct pc_bytes head, enum pc_dialect dialect);
