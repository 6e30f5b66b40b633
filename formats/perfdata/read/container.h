// Reads all of a PERFILE2 file but its records: the header, the attrs with their ids, and the features.
//
// The features lie after the records but are needed to make sense of them, so a file has to be seekable, and
// a pipe is spooled. perf's pipe mode has no such sections, and its reader adds attrs as their records come.
//
// Each offset and size is checked against the file. What is broken is reported and left out, and a wrong size
// of the data section is worked out from the records.
#pragma once

#include "core/base/cursor.h"
#include "formats/perfdata/attr.h"
#include "formats/perfdata/header.h"

struct pc_feature_section {
    uint32_t bit;
    uint64_t offset;
    struct pc_bytes data;
    bool is_broken; // It could not be parsed.
};

struct pc_container {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_source *source;
    enum pc_dialect dialect;
    struct pc_header header;
    bool has_more_files;        // It is the `data` of a directory, whose files data.N hold more records.
    uint64_t data_end;          // UINT64_MAX if the records run to the end of the input.
    bool is_cut;                // The file ends early, or its recorder never finished it.
    bool is_damaged_after_data; // What follows the last record directly is broken.
    uint32_t gaps;              // At how many places records have been found missing so far.

    PC_VEC(struct pc_wire_attr) attrs;
    size_t largest_sample_id_bytes;
    bool has_branch_counters;                   // Some attr asks for them.
    bool has_lost_ids;                          // Damage has taken some of the attrs' ids.
    struct pc_map attr_of_id;                   // To the index plus 1.
    PC_VEC(struct pc_feature_section) features; // Those that are whole.
    struct pc_bytes event_types;                // The obsolete section of that name.
};

/** Leaves the source at the first record. Damage goes into the report; NULL if the context failed.
 *  pc_arena_destroy() ends it. */
struct pc_container *pc_container_open(struct pc_job *job, struct pc_source *source, enum pc_dialect dialect);

/** These two copy what they are given. */
bool pc_container_add_attr(struct pc_container *container, struct pc_bytes stored, struct pc_bytes ids,
                           uint64_t offset);
void pc_container_add_id(struct pc_container *container, uint32_t attr, uint64_t id);

/** NULL if the file lacks it. */
const struct pc_feature_section *pc_container_feature(const struct pc_container *container, unsigned bit);

/** Makes `data`, which is borrowed, that feature, unless there is a sound one. */
void pc_container_supply_feature(struct pc_container *container, unsigned bit, struct pc_bytes data);

static inline struct pc_cursor pc_container_cursor(const struct pc_container *container,
                                                   struct pc_bytes bytes) {
    return pc_cursor_over(bytes, container->header.big_endian);
}

#define PC_DAMAGE(container, offset, ...) \
    pc_report_damage((container)->job->report, (container)->job->ctx, offset, __VA_ARGS__)
