#include "formats/cpuprofile/content.h"

static uint32_t position(const struct pc_json_document *document, bool counts_from_0) {
    const int64_t value = pc_json_integer(document, 0);
    return pc_json_line(value < INT32_MAX ? value + counts_from_0 : 0);
}

static void load_call_frame_member(struct pc_json_document *document, struct pc_cpuprofile_node *node,
                                   bool counts_from_0) {
    if (pc_json_key_is(document, "functionName")) {
        node->name = pc_json_profile_string(document);
        node->has_name = document->json.token == PC_JSON_STRING;
    } else if (pc_json_key_is(document, "url")) {
        node->url = pc_json_profile_string(document);
    } else if (pc_json_key_is(document, "lineNumber")) {
        node->line = position(document, counts_from_0);
    } else if (pc_json_key_is(document, "columnNumber")) {
        node->column = position(document, counts_from_0);
    }
}

/** Old nodes have the fields of the call frame themselves, and count from 1 there. */
static void load_node_member(struct pc_json_document *document, struct pc_cpuprofile_node *node) {
    if (pc_json_key_is(document, "id")) {
        node->id = pc_json_integer(document, 0);
    } else if (pc_json_key_is(document, "hitCount")) {
        node->hit_count = pc_json_integer(document, 0);
    } else if (pc_json_key_is(document, "callFrame")) {
        PC_JSON_MEMBERS (document)
            load_call_frame_member(document, node, true);
    } else {
        load_call_frame_member(document, node, false);
    }
}

static void add_call(struct pc_json_document *document, struct pc_cpuprofile_content *content, int64_t caller,
                     int64_t callee) {
    PC_VEC_PUSH(&document->arena, &content->calls,
                (struct pc_cpuprofile_call){.caller = caller, .callee = callee});
}

static void load_listed_node(struct pc_json_document *document, struct pc_cpuprofile_content *content) {
    struct pc_cpuprofile_node node = {.id = PC_JSON_NONE};
    const size_t first_call = content->calls.count;
    int64_t parent = PC_JSON_NONE;
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "children")) {
            PC_JSON_ITEMS (document)
                add_call(document, content, PC_JSON_NONE, pc_json_integer(document, 0));
        } else if (pc_json_key_is(document, "parent")) {
            parent = pc_json_integer(document, 0);
        } else {
            load_node_member(document, &node);
        }
    }
    node.is_whole = pc_json_is_closed(document);
    for (size_t i = first_call; i < content->calls.count; i++) // The id may have come after them.
        content->calls.at[i].caller = node.id;
    if (parent != PC_JSON_NONE)
        add_call(document, content, parent, node.id);
    PC_VEC_PUSH(&document->arena, &content->nodes, node);
}

/** The tree is as deep as the stacks, so this keeps its own list of the open nodes, and does not recurse. */
static void load_nested_nodes(struct pc_json_document *document, struct pc_cpuprofile_content *content) {
    struct pc_json_reader *json = &document->json;
    const size_t first_call = content->calls.count, root_depth = json->closers.size;
    PC_VEC(size_t) open = {0};
    for (bool in_children = true; pc_ok(document->ctx) && json->token != PC_JSON_END;) {
        if (in_children && json->token == PC_JSON_OBJECT) {
            if (open.count) // These are rows until all ids are known.
                add_call(document, content, (int64_t)open.at[open.count - 1], (int64_t)content->nodes.count);
            if (!PC_VEC_PUSH(&document->arena, &open, content->nodes.count) ||
                !PC_VEC_PUSH(&document->arena, &content->nodes,
                             (struct pc_cpuprofile_node){.id = PC_JSON_NONE}))
                break;
            in_children = false;
        }
        if (open.count == 0)
            break;
        struct pc_cpuprofile_node *node = &content->nodes.at[open.at[open.count - 1]];
        if (!pc_json_next_within(document, root_depth + 2 * (open.count - 1) + in_children)) {
            if (!in_children) {
                node->is_whole = pc_json_is_closed(document);
                open.count--;
            }
            in_children = !in_children;
        } else if (!in_children && pc_json_key_is(document, "children")) {
            in_children = json->token == PC_JSON_ARRAY;
        } else if (!in_children) {
            load_node_member(document, node);
        }
    }
    for (size_t i = first_call; i < content->calls.count && pc_ok(document->ctx); i++) {
        struct pc_cpuprofile_call *call = &content->calls.at[i];
        call->caller = content->nodes.at[call->caller].id;
        call->callee = content->nodes.at[call->callee].id;
    }
}

static void load_member(struct pc_json_document *document, struct pc_cpuprofile_content *content) {
    if (pc_json_key_is(document, "nodes")) {
        PC_JSON_ITEMS (document)
            load_listed_node(document, content);
        content->has_nodes = true;
        content->has_all_nodes = pc_json_is_closed(document);
    } else if (pc_json_key_is(document, "head")) {
        load_nested_nodes(document, content);
        content->has_nodes = content->is_old_form = true;
        content->has_all_nodes = pc_json_is_closed(document);
    } else if (pc_json_key_is(document, "samples")) {
        content->samples_offset = document->json.offset;
        pc_json_read_integers(document, 0, &content->samples);
    } else if (pc_json_key_is(document, "timeDeltas")) {
        content->has_times |= document->json.token != PC_JSON_NULL;
        pc_json_read_integers(document, 3, &content->deltas_ns);
    } else if (pc_json_key_is(document, "timestamps")) {
        content->has_times |= document->json.token != PC_JSON_NULL;
        pc_json_read_integers(document, 3, &content->timestamps_ns);
    } else if (pc_json_key_is(document, "startTime")) {
        content->start = pc_decimal_read(&document->json);
    } else if (pc_json_key_is(document, "endTime")) {
        content->end = pc_decimal_read(&document->json);
    } else if (pc_json_key_is(document, "tid")) {
        content->tid = pc_json_thread_id(document);
    }
}

void pc_cpuprofile_load(struct pc_json_document *document, struct pc_cpuprofile_content *out) {
    *out = (struct pc_cpuprofile_content){.tid = PC_NO_ID};
    PC_JSON_MEMBERS (document) {
        // The answer to the protocol's Profiler.stop is often saved as it is, with the profile in it.
        if (pc_json_key_is(document, "profile")) {
            PC_JSON_MEMBERS (document)
                load_member(document, out);
        } else {
            load_member(document, out);
        }
    }
}
