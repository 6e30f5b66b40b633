// Parses one record: its header, the fields of a sample, and the `sample_id` at the end of the kernel's
// others.
//
// Which fields there are depends on the record's attr, and an id among the fields says which attr that is.
// That works because all attrs of a file put the id in the same place (evlist__event2evsel in perf's
// util/evlist.c). Nothing is copied: the results point into the record.
#pragma once

#include "formats/perfdata/read/container.h"

struct pc_record {
    uint32_t type;
    uint16_t misc;
    uint32_t gaps_before;          // The container's `gaps` when the record was read.
    uint64_t offset;               // In the file; for an unpacked record, that of the compressed one.
    struct pc_bytes bytes;         // With the header.
    struct pc_bytes payload;       // What follows AUXTRACE and perf's TRACING_DATA outside their size.
    struct pc_shared_block *block; // That `bytes` lie in, for whoever wants to keep them; or NULL.
};

/** `bytes` has at least a header. A record that was returned would be copied, which stalls the CPU. */
static inline void pc_record_init(struct pc_record *record, const struct pc_container *container,
                                  struct pc_bytes bytes, uint64_t offset) {
    const bool big_endian = container->header.big_endian;
    record->type = pc_load32(bytes.data, big_endian);
    record->misc = pc_load16(bytes.data + 4, big_endian);
    record->gaps_before = container->gaps;
    record->offset = offset;
    record->bytes = bytes;
    record->payload = pc_bytes_first(bytes, 0);
    record->block = NULL;
}

static inline bool pc_record_is_compressed(uint32_t type) {
    return type == PC_RECORD_COMPRESSED || type == PC_RECORD_COMPRESSED2;
}

static inline struct pc_cursor pc_record_body(const struct pc_container *container,
                                              const struct pc_record *record) {
    return pc_container_cursor(container, pc_bytes_after(record->bytes, PC_RECORD_HEADER_BYTES));
}

/** How many bytes follow the record outside its size. simpleperf has its tracing data inside the record
 *  (TracingDataRecord::Parse in its record.cpp). */
static inline uint64_t pc_record_payload_bytes(const struct pc_container *container,
                                               const struct pc_record *record) {
    bool is_tracing_data = record->type == PC_RECORD_TRACING_DATA && container->dialect == PC_DIALECT_PERF;
    if (record->type != PC_RECORD_AUXTRACE && !is_tracing_data)
        return 0;
    struct pc_cursor body = pc_record_body(container, record);
    return is_tracing_data ? pc_cursor_u32(&body) : pc_cursor_u64(&body);
}

/** What is absent is 0 or empty, and PC_NO_ID for the ids. Arrays are in the file's byte order. */
struct pc_wire_sample {
    uint32_t attr;
    bool unknown_id; // It was read with the first attr.
    int32_t pid, tid, cpu;
    uint64_t ip, time, id, period;
    uint64_t abi;
    struct pc_bytes read, chain, raw, branches, branch_counters, regs, servers;
    struct pc_bytes stack; // Its valid part.
    struct pc_bytes later; // The known fields after the stack dump, from WEIGHT on.
    size_t used_bytes;     // Of the record, by all of the above.
};

/** False if the fields overrun `bytes`, or there is no attr. */
bool pc_wire_sample_parse(const struct pc_container *container, struct pc_bytes bytes,
                          struct pc_wire_sample *out);

/** With hiperf's `--dedup_stack`, an id that no bit of the attr announces takes the place of the chain
 *  (PerfRecordSample::ParseRecordData in its perf_event_record.cpp). */
static inline bool pc_wire_sample_has_stack_id(const struct pc_wire_sample *sample, struct pc_bytes bytes) {
    return sample->chain.size == 0 && bytes.size == sample->used_bytes + sizeof(uint64_t);
}

/** Only the time of a sample that has been found sound, or 0. */
uint64_t pc_wire_sample_time(const struct pc_container *container, struct pc_bytes bytes);

struct pc_read_value {
    uint64_t value, id;
};

/** The values of a sample's READ field: how many, and one of them. */
size_t pc_read_count(const struct pc_wire_attr *attr, struct pc_bytes read);
struct pc_read_value pc_read_value(const struct pc_container *container, const struct pc_wire_sample *sample,
                                   size_t index);

/** The end of a kernel record that is no sample. */
struct pc_sample_id {
    uint32_t attr;
    int32_t pid, tid, cpu;
    uint64_t time;
    size_t bytes;
};

struct pc_sample_id pc_sample_id_parse(const struct pc_container *container, struct pc_bytes bytes);
