// A pprof input's fields come in any order and refer to each other, so it is gone through once for each
// kind of them. This is what the samples refer to.
#pragma once

#include "core/io/protobuf.h"
#include "core/model/stream.h"

/** The fields of a Profile. */
enum pc_pprof_field {
    PC_PPROF_SAMPLE_TYPE = 1,
    PC_PPROF_SAMPLE,
    PC_PPROF_MAPPING,
    PC_PPROF_LOCATION,
    PC_PPROF_FUNCTION,
    PC_PPROF_STRING,
    PC_PPROF_DROP_FRAMES,
    PC_PPROF_KEEP_FRAMES,
    PC_PPROF_TIME_NANOS,
    PC_PPROF_DURATION_NANOS,
    PC_PPROF_PERIOD_TYPE,
    PC_PPROF_PERIOD,
    PC_PPROF_COMMENT,
    PC_PPROF_DEFAULT_SAMPLE_TYPE,
    PC_PPROF_DOC_URL,
};

struct pc_pprof_string {
    struct pc_bytes text;
    uint32_t id; // The profile's, once it has been used.
};

struct pc_pprof_tables {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_bytes input;
    PC_VEC(struct pc_bytes) stretches; // Of whole fields, between the damage in `input`.
    uint64_t offset;                   // Of the field at hand.
    PC_VEC(struct pc_pprof_string) strings;
    struct pc_map rows; // The profile's, by id and kind of field.
    unsigned lacks;     // A bit for each kind of field that was referred to in vain.
};

/** All zero is before the first field. */
struct pc_pprof_walk {
    struct pc_cursor fields;
    size_t stretches_begun;
};

/** Sets `offset` too. */
bool pc_pprof_next_field(struct pc_pprof_tables *tables, struct pc_pprof_walk *walk,
                         struct pc_wire_field *out);

typedef void pc_pprof_visitor(struct pc_pprof_tables *tables, const void *message);

/** Loads the strings, mappings, functions and locations, and finds the stretches. */
void pc_pprof_load_tables(struct pc_pprof_tables *tables, bool known_to_be_cut);
/** Unpacks each field of one kind in turn. One that is broken goes into the report; if it is a sample type,
 *  the visitor gets NULL for it. */
void pc_pprof_visit(struct pc_pprof_tables *tables, enum pc_pprof_field kind,
                    const ProtobufCMessageDescriptor *type, pc_pprof_visitor *visit);
void pc_pprof_damage(struct pc_pprof_tables *tables, const char *what);

/* Where there is no such thing, these note the damage and give "" or a frame without a name. */
uint32_t pc_pprof_string(struct pc_pprof_tables *tables, int64_t index);
uint32_t pc_pprof_frame(struct pc_pprof_tables *tables, uint64_t location_id);
