#include "formats/simpleperf/event_names.h"

#include "core/base/text.h"

/** The lines "name,type,config" of event_type_info. */
struct listed_names {
    PC_VEC(struct pc_bytes) names;
    struct pc_map by_event, by_type;
};

static void parse_list(struct pc_arena *arena, struct pc_bytes text, struct listed_names *out) {
    while (text.size) {
        struct pc_bytes line = pc_text_split(&text, '\n');
        struct pc_bytes name = pc_text_split(&line, ',');
        uint64_t type = 0, config = 0;
        if (!pc_text_number(pc_text_split(&line, ','), 10, &type) || !pc_text_number(line, 10, &config) ||
            pc_map_get(&out->by_event, config, (uint32_t)type) || !PC_VEC_PUSH(arena, &out->names, name))
            continue;
        pc_map_put(arena, &out->by_event, config, (uint32_t)type, (uint32_t)out->names.count);
        if (pc_bytes_is(name, "cs-etm")) // Its config holds settings.
            pc_map_put(arena, &out->by_type, 0, (uint32_t)type, (uint32_t)out->names.count);
    }
}

static const char *built_in_name(const struct pc_perfdata_reader *reader, const struct pc_wire_attr *attr) {
    static const char *const hardware[] = {"cpu-cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branch-instructions",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend"};
    static const char *const software[] = {"cpu-clock",        "task-clock",       "page-faults",
                                           "context-switches", "cpu-migrations",   "minor-faults",
                                           "major-faults",     "alignment-faults", "emulation-faults"};
    if (attr->type == PC_ATTR_HARDWARE && attr->config < PC_COUNT(hardware))
        return hardware[attr->config];
    if (attr->type == PC_ATTR_SOFTWARE && attr->config < PC_COUNT(software))
        return software[attr->config];
    const struct pc_tracing_event *tracepoint =
        attr->type == PC_ATTR_TRACEPOINT ? pc_tracing_find(&reader->tracing, attr->config) : NULL;
    return tracepoint ? tracepoint->name : NULL;
}

static const char *modifier_of(const struct pc_wire_attr *attr) {
    uint64_t excluded = attr->flags & (PC_ATTR_EXCLUDE_USER | PC_ATTR_EXCLUDE_KERNEL);
    return excluded == PC_ATTR_EXCLUDE_KERNEL ? ":u" : excluded == PC_ATTR_EXCLUDE_USER ? ":k" : "";
}

void pc_simpleperf_name_events(struct pc_perfdata_reader *reader, struct pc_bytes event_type_info) {
    static const char unknown[] = "unknown";
    struct pc_arena scratch = {.ctx = reader->job->ctx};
    struct listed_names listed = {0};
    parse_list(&scratch, event_type_info, &listed);
    for (size_t i = 0; i < reader->container->attrs.count; i++) {
        struct pc_wire_attr *attr = &reader->container->attrs.at[i];
        if (attr->name && attr->name != unknown)
            continue;
        uint32_t row = pc_map_get(&listed.by_event, attr->config, attr->type);
        row = row ? row : pc_map_get(&listed.by_type, 0, attr->type);
        struct pc_bytes name = row ? listed.names.at[row - 1] : pc_bytes_str(built_in_name(reader, attr));
        attr->name = name.size ? pc_arena_printf(&reader->arena, "%.*s%s", (int)PC_MIN(name.size, INT16_MAX),
                                                 name.data, modifier_of(attr))
                               : unknown;
    }
    pc_arena_release(&scratch);
    pc_perfdata_publish_attrs(reader);
}
