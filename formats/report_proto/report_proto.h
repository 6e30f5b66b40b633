// What simpleperf's and hiperf's protobuf exports mean. Names may come after their uses, and samples out
// of time order, so a format's decoder gathers the records here, and they are fed at the end.
#pragma once

#include "core/io/protobuf.h"
#include "core/model/format.h"

enum { PC_EXPORT_NONE = -1 };

struct pc_report_proto_frame {
    uint64_t address;
    int64_t file;   // Its id, or PC_EXPORT_NONE.
    int32_t symbol; // An index into that file's symbols, or PC_EXPORT_NONE.
    uint32_t flags; // Of the frame.
};

enum pc_report_proto_kind { PC_EXPORT_SAMPLE, PC_EXPORT_SWITCH_IN, PC_EXPORT_SWITCH_OUT };

struct pc_report_proto_moment {
    uint64_t time_ns, period;
    uint32_t tid, event;
    uint32_t chain; // Set on adding.
    enum pc_report_proto_kind kind;
    bool incomplete; // Unwinding stopped early.
};

struct pc_report_proto_file {
    uint32_t mapping;
    size_t first_symbol, symbol_count;
};

struct pc_report_proto {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    uint64_t offset; // Of the record that is being decoded.

    /* For a decoder to set. */
    uint64_t lost_samples;
    bool traces_offcpu;

    pc_u32_vec events;
    PC_VEC(struct pc_report_proto_file) files;
    PC_VEC(struct pc_function) symbols;
    PC_VEC(struct pc_thread) threads;
    struct pc_map file_by_id, thread_by_tid; // To an index plus 1.
    struct pc_strings frames;                // Each is a struct pc_report_proto_frame.
    struct pc_strings chains;                // Each is ids of those.
    pc_u32_vec chain;                        // Of the next sample.
    PC_VEC(struct pc_report_proto_moment) moments;
};

struct pc_report_proto_dialect {
    const char *magic;
    const char *recorder;
    const ProtobufCMessageDescriptor *record;
    /** Returns false for a record of an unknown kind. */
    bool (*decode)(struct pc_report_proto *gathered, const void *record);
};

void pc_report_proto_read(struct pc_feed *feed, struct pc_source *source,
                          const struct pc_report_proto_dialect *dialect);

/* ---- For a decoder ---- */

void pc_report_proto_set_metadata(struct pc_report_proto *gathered, enum pc_metadata_key fact,
                                  ProtobufCBinaryData text);
void pc_report_proto_add_events(struct pc_report_proto *gathered, const ProtobufCBinaryData *names,
                                size_t count);
/** `mangled` is NULL, or beside `names`. */
void pc_report_proto_add_file(struct pc_report_proto *gathered, uint32_t id, ProtobufCBinaryData path,
                              const ProtobufCBinaryData *names, const ProtobufCBinaryData *mangled,
                              size_t count);
/** Replaces any earlier one of that tid. */
void pc_report_proto_add_thread(struct pc_report_proto *gathered, uint32_t tid, uint32_t pid,
                                ProtobufCBinaryData name);
/** To the next sample, from the leaf on. */
void pc_report_proto_add_frame(struct pc_report_proto *gathered, struct pc_report_proto_frame frame);
void pc_report_proto_add_moment(struct pc_report_proto *gathered, struct pc_report_proto_moment moment);

/** Feeds what was gathered, in time order. */
void pc_report_proto_feed(struct pc_report_proto *gathered);
