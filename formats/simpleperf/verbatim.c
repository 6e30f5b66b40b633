#include "formats/simpleperf/verbatim.h"

#include "formats/perfdata/copy/copy.h"
#include "formats/perfdata/dump/describe.h"
#include "formats/simpleperf/features.h"
#include "formats/simpleperf/reader.h"
#include "formats/simpleperf/writer_files.h"

static void describe_files(struct pc_describer *d, const struct pc_feature_section *feature) {
    struct pc_arena scratch = {.ctx = d->arena.ctx};
    struct pc_json *json = &d->json;
    pc_json_open(json, "files", '[');
    for (struct pc_cursor c = pc_cursor_over(feature->data, false); c.left; pc_arena_release(&scratch)) {
        struct pc_simpleperf_file file;
        if (!pc_simpleperf_take_file(&scratch, &c, feature->bit, &file))
            continue;
        pc_json_open(json, NULL, '{');
        pc_json_bytes(json, "path", file.path);
        pc_json_uint(json, "file_type", file.type);
        pc_json_address(json, "min_vaddr", file.min_vaddr);
        if (file.offset != PC_SIMPLEPERF_NO_OFFSET)
            pc_json_address(json, "min_vaddr_offset", file.offset);
        pc_describe_symbols(d, file.symbols, file.symbol_count);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

static void describe_meta_info(struct pc_describer *d, const struct pc_feature_section *feature) {
    pc_json_open(&d->json, "entries", '[');
    for (struct pc_cursor c = pc_cursor_over(feature->data, false); c.left;) {
        pc_json_open(&d->json, NULL, '{');
        pc_json_bytes(&d->json, "key", pc_cursor_cstring(&c));
        pc_json_bytes(&d->json, "value", pc_cursor_cstring(&c));
        pc_json_close(&d->json, '}');
    }
    pc_json_close(&d->json, ']');
}

static bool describe_feature(struct pc_describer *d, const struct pc_feature_section *feature) {
    if (feature->bit == PC_FEATURE_FILE || feature->bit == PC_FEATURE_FILE2)
        describe_files(d, feature);
    else if (feature->bit == PC_FEATURE_META_INFO)
        describe_meta_info(d, feature);
    else
        return false;
    return true;
}

void pc_simpleperf_walk(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user) {
    pc_perfdata_walk(pc_simpleperf_open_reader(job, source), describe_feature, visit, user);
}

/** A file is known as simpleperf's by its features, so a damaged one that has lost them gets one. */
static void repair(struct pc_container *container) {
    static const char meta_info[] = "repaired_by\0perfconv";
    pc_container_supply_feature(container, PC_FEATURE_META_INFO, pc_bytes_of(meta_info, sizeof meta_info));
}

static void prepare(struct pc_copy *copy) {
    if (copy->is_damaged)
        repair(copy->container);
    pc_simpleperf_complete_files(copy);
}

void pc_simpleperf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink) {
    pc_perfdata_copy(pc_simpleperf_open_reader(job, source), sink, prepare);
}
