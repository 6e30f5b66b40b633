// The tables that a pprof's samples refer to: strings, mappings, functions and locations.
//
// A file's fields come in any order, and the strings usually last. So the whole file is held in memory, and
// is gone through once for each kind of field, unpacking one message at a time.
//
// Damage parts the file into stretches of whole fields. What refers to something that was lost keeps its
// place and has no name. It never gets another's name.
#pragma once

#include "core/io/protobuf.h"
#include "core/model/stream.h"
#include "formats/pprof/fields.h"
#include "formats/pprof/header.h"
#include "formats/pprof/reader_prune.h"
#include "formats/text/names.h"

struct pc_pprof_string {
    struct pc_bytes text;
    uint32_t id; // The profile's, once it has been used.
};

struct pc_pprof_location {
    uint32_t frame;
    enum pc_pprof_cut cut;
};

struct pc_pprof_tables {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_bytes input;
    PC_VEC(struct pc_bytes) stretches;
    uint64_t offset; // Of the field at hand.
    struct pc_pprof_header header;
    PC_VEC(struct pc_pprof_string) strings;
    PC_VEC(struct pc_pprof_location) locations;
    struct pc_map rows; // By id and kind of field: a row of the profile or of `locations`, plus 1.
    unsigned missing;   // A bit for each kind of field that was referred to in vain.
    struct pc_text_functions functions;
    struct pc_pprof_pruner pruner;
};

/** Finds the stretches and the strings of `input`. The caller releases the arena. */
void pc_pprof_tables_init(struct pc_pprof_tables *tables, struct pc_feed *feed, struct pc_bytes input,
                          bool known_to_be_cut);
/** Loads the mappings, functions and locations, once the header has its patterns. */
void pc_pprof_load_tables(struct pc_pprof_tables *tables);

/** A place among the fields. All zero is before the first. */
struct pc_pprof_walk {
    struct pc_cursor fields;
    size_t stretches_begun;
};

/** Sets `offset` too. */
bool pc_pprof_next_field(struct pc_pprof_tables *tables, struct pc_pprof_walk *walk,
                         struct pc_wire_field *out);

typedef void pc_pprof_visitor(struct pc_pprof_tables *tables, const void *message);

/** Unpacks each field of one kind in turn. One that is broken goes into the report; if it is a sample type,
 *  the visitor gets NULL for it. */
void pc_pprof_visit(struct pc_pprof_tables *tables, enum pc_pprof_field kind,
                    const ProtobufCMessageDescriptor *type, pc_pprof_visitor *visit);
void pc_pprof_damage(struct pc_pprof_tables *tables, const char *what);

static inline bool pc_pprof_has_string(const struct pc_pprof_tables *tables, int64_t index) {
    return index == 0 || (uint64_t)index < tables->strings.count;
}

/* Where there is no such thing, these note the damage and give "" or a frame without a name. */
uint32_t pc_pprof_string(struct pc_pprof_tables *tables, int64_t index);
struct pc_pprof_location pc_pprof_location(struct pc_pprof_tables *tables, uint64_t id);
