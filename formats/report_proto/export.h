// The content of a protobuf export, held in memory until all of it has been read.
//
// A sample refers to its thread, files and symbols by number. simpleperf writes those tables after the
// samples, and does not write the samples in time order (cmd_report_sample.cpp), so nothing can be handed on
// early. Frames and call chains are interned, so a sample takes a few words.
#pragma once

#include "core/io/protobuf.h"
#include "core/model/format.h"

enum { PC_EXPORT_NONE = -1 };

struct pc_export_frame {
    uint64_t address;
    int64_t file;   // Its id, or PC_EXPORT_NONE.
    int32_t symbol; // An index into that file's symbols, or PC_EXPORT_NONE.
    uint16_t flags; // Of the frame.
    uint16_t is_java;
};

enum pc_export_kind { PC_EXPORT_SAMPLE, PC_EXPORT_SWITCH_IN, PC_EXPORT_SWITCH_OUT };

/** A sample, or a context switch. */
struct pc_export_event {
    uint64_t time_ns, period;
    uint32_t tid, event;
    uint32_t chain; // Set on adding.
    enum pc_export_kind kind;
    bool incomplete; // Unwinding stopped early.
};

struct pc_export_file {
    uint32_t mapping;
    size_t first_symbol, symbol_count;
    bool is_doubtful; // Its record shows damage, so its names may be in the wrong places.
};

struct pc_export {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    uint64_t offset; // Of the record that is being decoded.

    /* For a decoder to set. */
    uint64_t lost_samples;
    bool traces_offcpu;

    pc_u32_vec event_types; // Those of the profile, in the order of the export.
    PC_VEC(struct pc_export_file) files;
    PC_VEC(struct pc_function) symbols;
    PC_VEC(struct pc_thread) threads;
    struct pc_map file_by_id, thread_by_tid; // To an index plus 1.
    struct pc_strings frames;                // Each is a struct pc_export_frame.
    struct pc_strings chains;                // Each is ids of those.
    pc_u32_vec chain;                        // Of the next sample.
    PC_VEC(struct pc_export_event) events;
    struct pc_buffer name;
};

/** It must not move afterwards. Releasing its arena ends it. */
void pc_export_init(struct pc_export *content, struct pc_feed *feed);

/* ---- For a decoder ---- */

void pc_export_set_metadata(struct pc_export *content, enum pc_metadata_key key, ProtobufCBinaryData text);
void pc_export_name_event_types(struct pc_export *content, const ProtobufCBinaryData *names, size_t count);
/** `mangled` is empty, or has the mangled form of each of `names`. */
void pc_export_add_file(struct pc_export *content, uint32_t id, ProtobufCBinaryData path,
                        const ProtobufCBinaryData *names, const ProtobufCBinaryData *mangled, size_t count,
                        size_t mangled_count);
/** Replaces any earlier one of that tid. */
void pc_export_add_thread(struct pc_export *content, uint32_t tid, uint32_t pid, ProtobufCBinaryData name);
/** Adds a frame to the next sample. The leaf comes first. */
void pc_export_add_frame(struct pc_export *content, struct pc_export_frame frame);
void pc_export_add_event(struct pc_export *content, struct pc_export_event event);
