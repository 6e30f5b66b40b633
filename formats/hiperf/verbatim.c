#include "formats/hiperf/verbatim.h"

#include "formats/hiperf/features.h"
#include "formats/hiperf/reader.h"
#include "formats/hiperf/writer_files.h"
#include "formats/perfdata/copy/copy.h"
#include "formats/perfdata/dump/describe.h"

static void describe_files(struct pc_describer *d, struct pc_cursor *c) {
    struct pc_arena scratch = {.ctx = d->arena.ctx};
    struct pc_json *json = &d->json;
    struct pc_hiperf_file file;
    pc_json_open(json, "files", '[');
    for (uint32_t count = pc_cursor_u32(c); count && pc_hiperf_take_file(&scratch, c, &file); count--) {
        pc_json_open(json, NULL, '{');
        pc_json_bytes(json, "path", file.path);
        pc_json_uint(json, "file_type", file.type);
        pc_json_address(json, "text_vaddr", file.text_vaddr);
        pc_json_address(json, "text_offset", file.text_offset);
        pc_json_bytes(json, "build_id", file.build_id);
        pc_describe_symbols(d, file.symbols, file.symbol_count);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
    pc_arena_release(&scratch);
}

static void describe_stack_tables(struct pc_describer *d, struct pc_cursor *c) {
    pc_json_open(&d->json, "tables", '[');
    for (uint32_t count = pc_cursor_u32(c); count && c->left; count--) {
        pc_json_open(&d->json, NULL, '{');
        pc_describe_layout(d, c, "pid:i table_bytes:u nodes:4[ index:u node:X");
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
}

static bool describe_feature(struct pc_describer *d, const struct pc_feature_section *feature) {
    struct pc_cursor c = pc_cursor_over(feature->data, false);
    if (feature->bit == PC_FEATURE_FILES_SYMBOL)
        describe_files(d, &c);
    else if (pc_hiperf_is_unistack(feature))
        describe_stack_tables(d, &c);
    else if (feature->bit >= PC_FEATURE_WORKLOAD && feature->bit <= PC_FEATURE_ADD_COUNTER)
        pc_describe_layout(d, &c, feature->bit == PC_FEATURE_CPU_OFF ? "value:U" : "value:s");
    else
        return false;
    return true;
}

void pc_hiperf_walk(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user) {
    pc_perfdata_walk(pc_hiperf_open_reader(job, source), describe_feature, visit, user);
}

static void add_string(struct pc_buffer *out, const char *text) {
    pc_buffer_le32(out, (uint32_t)strlen(text) + 1);
    pc_buffer_add(out, text, strlen(text) + 1);
}

/** hiperf takes its events from EVENT_DESC (SubCommandReport::LoadEventDesc), and a file is known as hiperf's
 *  by features such as its time. A damaged file that lacks them gets them. */
static void repair(struct pc_container *container) {
    struct pc_buffer events = {.arena = &container->arena}, time = events;
    pc_buffer_le32(&events, (uint32_t)container->attrs.count);
    pc_buffer_le32(&events, (uint32_t)container->attrs.at[0].stored.size);
    for (size_t i = 0; i < container->attrs.count; i++) {
        const struct pc_wire_attr *attr = &container->attrs.at[i];
        pc_buffer_bytes(&events, attr->stored);
        pc_buffer_le32(&events, (uint32_t)attr->ids.count);
        add_string(&events, attr->name);
        for (size_t k = 0; k < attr->ids.count; k++)
            pc_buffer_le64(&events, attr->ids.at[k]);
    }
    pc_container_supply_feature(container, PC_FEATURE_EVENT_DESC, pc_buffer_view(&events));
    add_string(&time, "unknown");
    pc_container_supply_feature(container, PC_FEATURE_RECORD_TIME, pc_buffer_view(&time));
}

static bool has_stack_table(const struct pc_container *container) {
    for (size_t i = 0; i < container->features.count; i++)
        if (pc_hiperf_is_unistack(&container->features.at[i]))
            return true;
    return false;
}

static void prepare(struct pc_copy *copy) {
    copy->drops_stack_ids = copy->container->is_cut && !has_stack_table(copy->container);
    if (copy->is_damaged)
        repair(copy->container);
    pc_hiperf_complete_files(copy);
}

void pc_hiperf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink) {
    pc_perfdata_copy(pc_hiperf_open_reader(job, source), sink, prepare);
}
