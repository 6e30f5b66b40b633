// The names and settings of a method trace, from its text and from the definitions between its records.
#pragma once

#include "core/model/format.h"

enum pc_art_clock { PC_ART_UNNAMED, PC_ART_DUAL, PC_ART_THREAD_CPU, PC_ART_WALL };

struct pc_art_method {
    uint32_t name, file; // Strings of the profile.
    uint32_t line;
    uint32_t frame; // 0 until a stack needs it.
};

struct pc_art_tables {
    struct pc_job *job;
    struct pc_arena *arena;
    PC_VEC(struct pc_art_method) methods;
    struct pc_map method_by_id; // The row plus 1.
    struct pc_map thread_names; // From a tid to a string of the profile.
    struct pc_buffer text;

    enum pc_art_clock clock;
    int32_t pid;    // Or PC_NO_ID.
    const char *vm; // Or NULL.
    bool has_overflowed;
    uint64_t elapsed_ns, record_count; // 0 if unknown.
};

void pc_art_tables_init(struct pc_art_tables *tables, struct pc_job *job, struct pc_arena *arena);

/** Reads from "*version" up to and including the line "*end". False if the source ends before that. */
bool pc_art_read_text(struct pc_art_tables *tables, struct pc_source *source);
/** `line` is "ID <tab> class <tab> method ...". These two return false if it is not. */
bool pc_art_add_method_line(struct pc_art_tables *tables, struct pc_bytes line);
bool pc_art_add_method(struct pc_art_tables *tables, uint64_t id, struct pc_bytes line_without_id);
/** Replaces an earlier name. */
void pc_art_name_thread(struct pc_art_tables *tables, uint32_t tid, struct pc_bytes name);

/** A method that is never defined, such as a proxy's, gives a frame without a function. */
uint32_t pc_art_frame(struct pc_art_tables *tables, uint64_t id);
struct pc_thread pc_art_thread(const struct pc_art_tables *tables, uint32_t tid);
