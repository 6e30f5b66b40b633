// What is kept of a speedscope file's text.
//
// A sampled profile spells out the whole stack of each sample, and an evented one opens and closes frames.
// Both are kept as nodes of one call tree, so memory follows the distinct stacks and the number of rows.
#pragma once

#include "formats/json_profile/own_track.h"

struct pc_speedscope_frame {
    uint32_t name, file; // Strings of the profile.
    uint32_t line, column;
    bool is_sound;
};

/** Node 0 is the empty stack. */
struct pc_speedscope_node {
    int64_t frame; // As the file gives it.
    uint32_t caller;
};

#define PC_SPEEDSCOPE_BAD_NODE UINT32_MAX

/** A row's stack, and a sample's weight or the time at which an event leaves that stack. */
struct pc_speedscope_rows {
    pc_u32_vec nodes;
    pc_decimal_vec values;
};

struct pc_speedscope_profile {
    uint64_t offset;
    uint32_t name;    // String of the profile.
    const char *unit; // NULL if it is missing or unknown.
    bool is_evented, is_sampled;
    bool is_whole; // Its object was closed.
    struct pc_speedscope_rows samples, events;
    struct pc_own_track own;
};

struct pc_speedscope_content {
    PC_VEC(struct pc_speedscope_frame) frames;
    PC_VEC(struct pc_speedscope_node) nodes;
    PC_VEC(struct pc_speedscope_profile) profiles;
    bool has_profiles, is_own;

    struct pc_map node_by_call; // By frame and caller.
    pc_u32_vec last_stack;      // Nodes, from the root. Neighbouring samples mostly begin alike.
};

/** Goes through the members of the document. */
void pc_speedscope_load(struct pc_json_document *document, struct pc_speedscope_content *out);
