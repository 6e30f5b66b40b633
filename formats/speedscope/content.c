#include "formats/speedscope/content.h"

static void load_frame(struct pc_json_document *document, struct pc_speedscope_content *content) {
    struct pc_speedscope_frame frame = {0};
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "name")) {
            frame.name = pc_json_profile_string(document);
            frame.is_sound = document->json.token == PC_JSON_STRING;
        } else if (pc_json_key_is(document, "file")) {
            frame.file = pc_json_profile_string(document);
        } else if (pc_json_key_is(document, "line")) {
            frame.line = pc_json_line(pc_json_integer(document, 0));
        } else if (pc_json_key_is(document, "col")) {
            frame.column = pc_json_line(pc_json_integer(document, 0));
        }
    }
    frame.is_sound &= pc_json_is_closed(document);
    PC_VEC_PUSH(&document->arena, &content->frames, frame);
}

static uint32_t callee_of(struct pc_json_document *document, struct pc_speedscope_content *content,
                          uint32_t caller, int64_t frame) {
    uint32_t node = pc_map_get(&content->node_by_call, (uint64_t)frame, caller);
    if (!node && PC_VEC_PUSH(&document->arena, &content->nodes,
                             (struct pc_speedscope_node){.frame = frame, .caller = caller})) {
        node = (uint32_t)content->nodes.count - 1;
        pc_map_put(&document->arena, &content->node_by_call, (uint64_t)frame, caller, node);
    }
    return node;
}

static uint32_t load_stack(struct pc_json_document *document, struct pc_speedscope_content *content) {
    pc_u32_vec *last = &content->last_stack;
    uint32_t node = 0;
    size_t depth = 0;
    if (document->json.token != PC_JSON_ARRAY)
        return PC_SPEEDSCOPE_BAD_NODE;
    PC_JSON_ITEMS (document) {
        const int64_t frame = pc_json_integer(document, 0);
        if (depth >= last->count || content->nodes.at[last->at[depth]].frame != frame) {
            last->count = depth;
            if (!pc_within_limit(document->ctx, PC_LIMIT_STACK_DEPTH, depth + 1, document->json.offset) ||
                !PC_VEC_PUSH(&document->arena, last, callee_of(document, content, node, frame)))
                break;
        }
        node = last->at[depth++];
    }
    return pc_json_is_closed(document) ? node : PC_SPEEDSCOPE_BAD_NODE;
}

struct event {
    bool opens, closes;
    int64_t frame;
    struct pc_decimal at;
};

static struct event load_event(struct pc_json_document *document) {
    struct event event = {.frame = PC_JSON_NONE};
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "type")) {
            event.opens = pc_json_is_text(document, "O");
            event.closes = pc_json_is_text(document, "C");
        } else if (pc_json_key_is(document, "frame")) {
            event.frame = pc_json_integer(document, 0);
        } else if (pc_json_key_is(document, "at")) {
            event.at = pc_decimal_read(&document->json);
        }
    }
    return event;
}

/** Once an event does not fit, no later stack is certain, so the rest of the profile is left out. */
static void load_events(struct pc_json_document *document, struct pc_speedscope_content *content,
                        struct pc_speedscope_rows *out) {
    uint32_t node = 0;
    bool is_lost = false;
    PC_JSON_ITEMS (document) {
        const uint64_t offset = document->json.offset;
        const struct event event = load_event(document);
        if (is_lost || document->json.token == PC_JSON_END)
            continue;
        if (event.opens) {
            node = callee_of(document, content, node, event.frame);
        } else if (event.closes && node && content->nodes.at[node].frame == event.frame) {
            node = content->nodes.at[node].caller;
        } else {
            pc_json_damage(
                document, offset,
                "an event does not close the innermost open frame; left out the rest of its profile");
            is_lost = true;
            continue;
        }
        PC_VEC_PUSH(&document->arena, &out->nodes, node);
        PC_VEC_PUSH(&document->arena, &out->values, event.at);
    }
    if (node && !is_lost && pc_json_is_closed(document))
        pc_json_damage(document, document->json.offset, "a profile ends with frames that were never closed");
}

static const char *unit_of(const struct pc_json_document *document) {
    static const char *const units[] = {"none",         "bytes",        "nanoseconds",
                                        "microseconds", "milliseconds", "seconds"};
    for (size_t i = 0; i < PC_COUNT(units); i++)
        if (pc_json_is_text(document, units[i]))
            return units[i];
    return NULL;
}

static void load_profile(struct pc_json_document *document, struct pc_speedscope_content *content) {
    struct pc_speedscope_profile profile = {.offset = document->json.offset};
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "type")) {
            profile.is_sampled = pc_json_is_text(document, "sampled");
            profile.is_evented = pc_json_is_text(document, "evented");
        } else if (pc_json_key_is(document, "name")) {
            profile.name = pc_json_profile_string(document);
        } else if (pc_json_key_is(document, "unit")) {
            profile.unit = unit_of(document);
        } else if (pc_json_key_is(document, "samples")) {
            PC_JSON_ITEMS (document)
                PC_VEC_PUSH(&document->arena, &profile.samples.nodes, load_stack(document, content));
        } else if (pc_json_key_is(document, "weights")) {
            pc_json_read_decimals(document, &profile.samples.values);
        } else if (pc_json_key_is(document, "events")) {
            load_events(document, content, &profile.events);
        } else if (pc_json_key_is(document, "perfconv")) {
            pc_own_track_read(document, &profile.own);
        }
    }
    profile.is_whole = document->json.token != PC_JSON_END;
    PC_VEC_PUSH(&document->arena, &content->profiles, profile);
}

static void load_shared(struct pc_json_document *document, struct pc_speedscope_content *content) {
    PC_JSON_MEMBERS (document) {
        if (!pc_json_key_is(document, "frames"))
            continue;
        content->frames.count = 0;
        PC_JSON_ITEMS (document)
            load_frame(document, content);
    }
}

void pc_speedscope_load(struct pc_json_document *document, struct pc_speedscope_content *out) {
    *out = (struct pc_speedscope_content){0};
    if (!PC_VEC_RESIZE(&document->arena, &out->nodes, 1))
        return;
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "exporter")) {
            out->is_own = pc_json_is_text(document, "perfconv");
        } else if (pc_json_key_is(document, "shared")) {
            load_shared(document, out);
        } else if (pc_json_key_is(document, "profiles")) {
            out->has_profiles = document->json.token == PC_JSON_ARRAY;
            PC_JSON_ITEMS (document)
                load_profile(document, out);
        }
    }
}
