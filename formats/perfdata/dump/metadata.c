#include "formats/perfdata/dump/metadata.h"

static void describe_ids(struct pc_describer *d, const uint64_t *ids, size_t count) {
    pc_json_open(&d->json, "ids", '[');
    for (size_t i = 0; i < count; i++)
        pc_json_uint(&d->json, NULL, ids[i]);
    pc_json_close(&d->json, ']');
}

void pc_describe_attr(struct pc_describer *describer, const struct pc_wire_attr *attr) {
    struct pc_cursor c = pc_container_cursor(describer->reader->container, attr->stored);
    pc_describe_layout(describer, &c,
                       "event_type:u attr_size:u config:X period_or_freq:U sample_type:X read_format:X -:X");
    pc_json_address(&describer->json, "flags", attr->flags);
    pc_describe_layout(
        describer, &c,
        "wakeup:u bp_type:u config1:X config2:X branch_sample_type:X sample_regs_user:X sample_stack_user:u "
        "clockid:i sample_regs_intr:X aux_watermark:u sample_max_stack:h -:h aux_sample_size:u aux_action:u "
        "sig_data:X config3:X config4:X");
    if (c.left)
        pc_describe_layout(describer, &c, "rest:b");
    describe_ids(describer, attr->ids.at, attr->ids.count);
}

static void describe_build_ids(struct pc_describer *d, struct pc_cursor *c) {
    pc_json_open(&d->json, "files", '[');
    while (c->left) {
        struct pc_build_id_entry entry = pc_take_build_id(c);
        if (c->failed)
            break;
        pc_json_open(&d->json, NULL, '{');
        pc_describe_hex(d, "build_id", entry.id);
        pc_json_bool(&d->json, "kernel", entry.kernel);
        pc_json_bytes(&d->json, "path", entry.path);
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
}

static void describe_event_descriptions(struct pc_describer *d, struct pc_cursor *c) {
    uint32_t count = pc_cursor_u32(c);
    uint32_t attr_bytes = pc_cursor_u32(c);
    pc_json_open(&d->json, "events", '[');
    for (; count && c->left; count--) {
        struct pc_event_description event = pc_take_event_description(c, attr_bytes);
        pc_json_open(&d->json, NULL, '{');
        pc_json_bytes(&d->json, "event", event.name);
        pc_json_open(&d->json, "ids", '[');
        for (struct pc_cursor ids = pc_container_cursor(d->reader->container, event.ids); ids.left;)
            pc_json_uint(&d->json, NULL, pc_cursor_u64(&ids));
        pc_json_close(&d->json, ']');
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
}

static void describe_tracing_data(struct pc_describer *d, struct pc_cursor *c) {
    struct pc_arena scratch = {.ctx = d->arena.ctx};
    struct pc_tracing tracing = {0};
    if (pc_tracing_add(&scratch, &tracing, pc_bytes_of(c->pos, c->left)))
        c->left = 0;
    pc_json_open(&d->json, "tracepoints", '[');
    for (size_t i = 0; i < tracing.events.count; i++) {
        pc_json_open(&d->json, NULL, '{');
        pc_json_string(&d->json, "event", tracing.events.at[i].name);
        pc_json_string(&d->json, "format", tracing.events.at[i].format);
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
    pc_arena_release(&scratch);
}

static const char *layout_of(const struct pc_container *container, uint32_t bit) {
    static const char *const layouts[] = {
        [3] = "value:s",
        [4] = "value:s",
        [5] = "value:s",
        [6] = "value:s",
        [7] = "available:u online:u",
        [8] = "value:s",
        [9] = "value:s",
        [10] = "kib:U",
        [11] = "arguments:l",
        [13] = "sockets:l cores:l",
        [14] = "nodes:4[ node:u total_kib:U free_kib:U cpus:s",
        [16] = "pmus:4[ attr_type:u pmu:s",
        [17] = "groups:4[ group:s leader:u members:u",
        [20] = "version:u caches:4[ level:u line:u sets:u ways:u kind:s capacity:s cpus:s",
        [21] = "first:U last:U",
        [22] = "version:U block_size:U",
        [23] = "resolution_ns:U",
        [24] = "version:U",
        [27] = "version:u method:u level:u ratio:u buffer_size:u",
        [28] = "capabilities:4[ capability:s value:s",
        [29] = "version:u clockid:i wall_clock_ns:U clock_ns:U",
        [30] = "pmus:4[ pmu:s cpus:s",
        [33] = "machine:u flags:x",
        [34] = "bytes:u",
    };
    if (bit == PC_FEATURE_CMDLINE && container->dialect == PC_DIALECT_HIPERF)
        return "value:s";
    return bit < PC_COUNT(layouts) && layouts[bit] ? layouts[bit] : "";
}

void pc_describe_feature(struct pc_describer *describer, const struct pc_feature_section *feature) {
    const struct pc_container *container = describer->reader->container;
    struct pc_cursor c = pc_container_cursor(container, feature->data);
    if (c.left == 0)
        return;
    if (feature->bit == PC_FEATURE_BUILD_ID)
        describe_build_ids(describer, &c);
    else if (feature->bit == PC_FEATURE_EVENT_DESC)
        describe_event_descriptions(describer, &c);
    else if (feature->bit == PC_FEATURE_TRACING_DATA)
        describe_tracing_data(describer, &c);
    else if (feature->bit == PC_FEATURE_AUXTRACE) // Only offsets, of records that are listed anyway.
        c.left = 0;
    else
        pc_describe_layout(describer, &c, layout_of(container, feature->bit));
    if (c.failed || c.left)
        pc_describe_hex(describer, "data", c.failed ? feature->data : pc_bytes_of(c.pos, c.left));
}
