#include "formats/perfdata/dump/describe.h"

#include "formats/perfdata/dump/metadata.h"
#include "formats/perfdata/dump/records.h"
#include "formats/perfdata/names.h"

struct walk {
    struct pc_describer describer;
    struct pc_buffer out;
    pc_item_visitor *visit;
    void *user;
};

static void begin_item(struct walk *w, const struct pc_item_info *item) {
    static const char *const kinds[] = {"attr", "feature", "record"};
    struct pc_json *json = &w->describer.json;
    w->out.size = 0;
    *json = (struct pc_json){.out = &w->out};
    pc_json_open(json, NULL, '{');
    pc_json_string(json, "item", kinds[item->kind]);
    pc_json_uint(json, "offset", item->offset);
    pc_json_uint(json, "type", item->type);
    pc_json_string(json, "name", item->name);
    pc_json_uint(json, "size", item->size);
}

static void end_item(struct walk *w, struct pc_item_info *item) {
    struct pc_context *ctx = w->describer.arena.ctx;
    pc_json_close(&w->describer.json, '}');
    item->json = pc_buffer_cstr(&w->out);
    item->big_endian = w->describer.reader->container->header.big_endian;
    if (pc_ok(ctx) && !w->visit(w->user, item))
        pc_fail(ctx, PC_E_CANCELLED, "cancelled");
}

static void walk_metadata(struct walk *w, pc_feature_describer *own_features) {
    const struct pc_container *container = w->describer.reader->container;
    for (uint32_t i = 0; i < container->attrs.count; i++) {
        const struct pc_wire_attr *attr = &container->attrs.at[i];
        struct pc_item_info item = {.kind = PC_ITEM_ATTR,
                                    .type = i,
                                    .name = attr->name,
                                    .offset = attr->offset,
                                    .data = attr->stored.data,
                                    .size = attr->stored.size};
        begin_item(w, &item);
        pc_describe_attr(&w->describer, attr);
        end_item(w, &item);
    }
    for (size_t i = 0; i < container->features.count; i++) {
        const struct pc_feature_section *feature = &container->features.at[i];
        struct pc_item_info item = {.kind = PC_ITEM_FEATURE,
                                    .type = feature->bit,
                                    .name = pc_feature_name(container->dialect, feature->bit),
                                    .offset = feature->offset,
                                    .data = feature->data.data,
                                    .size = feature->data.size};
        begin_item(w, &item);
        if (!own_features || !own_features(&w->describer, feature))
            pc_describe_feature(&w->describer, feature);
        end_item(w, &item);
    }
}

static void walk_records(struct walk *w) {
    struct pc_perfdata_reader *reader = w->describer.reader;
    reader->records.keeps_trace_data = true;
    for (struct pc_record record; pc_records_next(&reader->records, &record);) {
        struct pc_item_info item = {.kind = PC_ITEM_RECORD,
                                    .type = record.type,
                                    .name = pc_record_name(reader->container->dialect, record.type),
                                    .offset = record.offset,
                                    .data = record.bytes.data,
                                    .size = record.bytes.size + record.payload.size};
        pc_perfdata_count_verbatim(reader, &record);
        begin_item(w, &item);
        pc_json_address(&w->describer.json, "misc", record.misc);
        pc_describe_record(&w->describer, &record);
        end_item(w, &item);
    }
}

void pc_perfdata_walk(struct pc_recording_reader *reader, pc_feature_describer *own_features,
                      pc_item_visitor *visit, void *user) {
    if (!reader)
        return;
    struct walk w = {.describer.reader = pc_perfdata_reader_of(reader), .visit = visit, .user = user};
    w.describer.arena.ctx = w.describer.reader->job->ctx;
    w.out.arena = w.describer.text.arena = &w.describer.arena;
    walk_metadata(&w, own_features);
    walk_records(&w);
    pc_arena_release(&w.describer.arena);
    reader->close(reader);
}
