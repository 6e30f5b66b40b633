// What is kept of a .cpuprofile's text. Both forms give the same: the list of "nodes" with ids for their
// children, and the old tree that is nested under "head".
#pragma once

#include "formats/json_profile/decimal.h"
#include "formats/json_profile/document.h"

struct pc_cpuprofile_node {
    int64_t id, hit_count;
    uint32_t name, url;    // Strings of the profile.
    uint32_t line, column; // Where the function starts, from 1; or 0.
    bool has_name;
    bool is_whole; // Its object was closed.
};

/** Both are ids. */
struct pc_cpuprofile_call {
    int64_t caller, callee;
};

struct pc_cpuprofile_content {
    PC_VEC(struct pc_cpuprofile_node) nodes;
    PC_VEC(struct pc_cpuprofile_call) calls;
    pc_json_integers samples; // Ids.
    pc_json_integers deltas_ns, timestamps_ns;
    struct pc_decimal start, end; // In microseconds, or in the old form seconds.
    int32_t tid;
    uint64_t samples_offset;
    bool has_nodes, has_times;
    bool is_old_form;
    bool has_all_nodes; // Their list or tree was closed.
};

/** Goes through the members of the document. */
void pc_cpuprofile_load(struct pc_json_document *document, struct pc_cpuprofile_content *out);
