// Warehouses keep these ids for years: a change to what goes into one needs a new schema version.
#include "formats/jsonl/catalog.h"

#include "core/model/identity_names.h"
#include "core/model/identity_symbols.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum table { MODULES, FRAMES, STACKS };

void pc_jsonl_catalog_init(struct pc_jsonl_catalog *catalog, const struct pc_job *job, struct pc_arena *arena,
                           struct pc_json *json) {
    *catalog = (struct pc_jsonl_catalog){.profile = job->profile,
                                         .keeps_paths_whole = job->plan.exact_names,
                                         .text.arena = arena,
                                         .arena = arena,
                                         .json = json,
                                         .content.arena = arena};
}

void pc_jsonl_begin_row(struct pc_json *json, const char *table) {
    pc_json_open(json, NULL, '{');
    pc_json_string(json, "table", table);
}

void pc_jsonl_end_row(struct pc_json *json) {
    pc_json_close(json, '}');
    pc_json_end_line(json);
}

void pc_jsonl_add_text(struct pc_json *json, const char *key, struct pc_bytes text) {
    if (text.size)
        pc_json_bytes(json, key, text);
    else
        pc_json_string(json, key, NULL);
}

static void add_hex(struct pc_json *json, const char *key, const uint8_t *bytes, size_t size) {
    pc_json_key(json, key);
    pc_buffer_char(json->out, '"');
    pc_buffer_hex(json->out, pc_bytes_of(bytes, size));
    pc_buffer_char(json->out, '"');
}

/** 0 gives null. */
static void add_id(struct pc_json *json, const char *key, uint64_t id) {
    uint8_t bytes[8];
    pc_store64(bytes, id, true);
    if (id)
        add_hex(json, key, bytes, sizeof bytes);
    else
        pc_json_string(json, key, NULL);
}

void pc_jsonl_add_stack_id(struct pc_json *json, const char *key, struct pc_jsonl_stack_id id) {
    uint8_t bytes[16];
    pc_store64(bytes, id.high, true);
    pc_store64(bytes + 8, id.low, true);
    add_hex(json, key, bytes, sizeof bytes);
}

static void mix_text(struct pc_jsonl_catalog *catalog, struct pc_bytes text) {
    pc_buffer_le64(&catalog->content, text.size);
    pc_buffer_bytes(&catalog->content, text);
}

/** Never 0. Empties the content. */
static uint64_t take_id(struct pc_jsonl_catalog *catalog) {
    struct pc_bytes content = pc_buffer_view(&catalog->content);
    catalog->content.size = 0;
    uint64_t id = XXH3_64bits(content.data, content.size);
    return id ? id : 1;
}

/** Rows of the profile can differ in what no table shows, such as a load address. */
static bool is_new(struct pc_jsonl_catalog *catalog, enum table table, uint64_t id, uint64_t more_of_id) {
    uint32_t subkey = (uint32_t)more_of_id << 2 | table;
    return !pc_map_get(&catalog->written, id, subkey) &&
           pc_map_put(catalog->arena, &catalog->written, id, subkey, 1);
}

static uint64_t module_id(struct pc_jsonl_catalog *catalog, uint32_t module) {
    if (!module || !PC_VEC_COVER(catalog->arena, &catalog->module_ids, module))
        return 0;
    if (catalog->module_ids.at[module])
        return catalog->module_ids.at[module];
    const struct pc_profile *profile = catalog->profile;
    struct pc_bytes path = pc_profile_text(profile, profile->modules.at[module].path);
    struct pc_bytes build_id = pc_profile_text(profile, profile->modules.at[module].build_id);
    mix_text(catalog, build_id);
    if (!build_id.size) {
        catalog->text.size = 0;
        pc_path_without_install_folder(path, &catalog->text);
        mix_text(catalog, catalog->keeps_paths_whole ? path : pc_buffer_view(&catalog->text));
    }
    uint64_t id = catalog->module_ids.at[module] = take_id(catalog);
    if (is_new(catalog, MODULES, id, 0)) {
        pc_jsonl_begin_row(catalog->json, "modules");
        add_id(catalog->json, "id", id);
        pc_jsonl_add_text(catalog->json, "build_id", build_id);
        pc_jsonl_add_text(catalog->json, "path", path);
        catalog->text.size = 0;
        pc_file_name_without_version(pc_module_name(profile, module), &catalog->text);
        pc_jsonl_add_text(catalog->json, "plain_name", pc_buffer_view(&catalog->text));
        pc_jsonl_end_row(catalog->json);
    }
    return id;
}

/** One function at one place. */
struct frame_row {
    uint64_t module, offset;
    uint32_t function, line;
    uint32_t inline_depth;
    enum pc_category category;
};

static const char *category_name(enum pc_category category) {
    static const char *const names[PC_CATEGORY_COUNT] = {
        [PC_CATEGORY_OTHER] = "other", [PC_CATEGORY_NATIVE] = "native", [PC_CATEGORY_KERNEL] = "kernel",
        [PC_CATEGORY_JAVA] = "java",   [PC_CATEGORY_JIT] = "jit",       [PC_CATEGORY_SCRIPT] = "script",
    };
    return names[category];
}

static void add_frame_row(struct pc_jsonl_catalog *catalog, const struct frame_row *row) {
    const struct pc_profile *profile = catalog->profile;
    struct pc_bytes name = pc_profile_text(profile, profile->functions.at[row->function].name);
    struct pc_bytes file = pc_profile_text(profile, profile->functions.at[row->function].file);
    pc_buffer_le64(&catalog->content, row->module);
    pc_buffer_le64(&catalog->content, row->offset);
    pc_buffer_le32(&catalog->content, row->line);
    pc_buffer_le32(&catalog->content, row->inline_depth);
    mix_text(catalog, name);
    mix_text(catalog, file);
    mix_text(catalog, pc_bytes_str(category_name(row->category)));
    uint64_t id = take_id(catalog);
    PC_VEC_PUSH(catalog->arena, &catalog->frame_ids, id);
    if (!is_new(catalog, FRAMES, id, 0))
        return;

    struct pc_json *json = catalog->json;
    pc_jsonl_begin_row(json, "frames");
    add_id(json, "id", id);
    add_id(json, "module", row->module);
    pc_json_address(json, "offset", row->offset);
    pc_jsonl_add_text(json, "function", name);
    pc_jsonl_add_text(json, "file", file);
    pc_json_uint(json, "line", row->line);
    pc_json_uint(json, "inline_depth", row->inline_depth);
    pc_json_string(json, "category", category_name(row->category));
    catalog->text.size = 0;
    pc_plain_name(name, pc_dots_are_scopes(profile, row->function, row->category), &catalog->text);
    pc_jsonl_add_text(json, "plain_name", pc_buffer_view(&catalog->text));
    pc_jsonl_end_row(json);
}

/** A kernel's `pgoff` is an address, which changes with every boot. */
static uint64_t stable_offset(const struct pc_profile *profile, const struct pc_frame *frame) {
    const struct pc_mapping *mapping = &profile->mappings.at[frame->mapping];
    return mapping->flags & PC_MAPPING_KERNEL ? frame->address - mapping->start
                                              : pc_frame_file_offset(profile, frame);
}

static void add_frame_rows(struct pc_jsonl_catalog *catalog, const struct pc_frame *frame) {
    const struct pc_profile *profile = catalog->profile;
    catalog->calls.count = 0;
    for (uint32_t call = frame->inlined; call; call = profile->inlined.at[call].inner)
        PC_VEC_PUSH(catalog->arena, &catalog->calls, call);
    struct frame_row row = {
        .module = module_id(catalog, pc_frame_module(profile, frame)),
        .offset = stable_offset(profile, frame),
        .category = pc_frame_category(profile, frame),
    };
    for (size_t depth = catalog->calls.count + 1; depth--;) {
        const struct pc_inlined *call = depth ? &profile->inlined.at[catalog->calls.at[depth - 1]] : NULL;
        row.function = call ? call->function : frame->function;
        row.line = call ? call->line : frame->line;
        row.inline_depth = (uint32_t)depth;
        add_frame_row(catalog, &row);
    }
}

static void catalog_frame(struct pc_jsonl_catalog *catalog, uint32_t frame) {
    if (catalog->frame_spans.at[frame].count)
        return;
    size_t start = catalog->frame_ids.count;
    add_frame_rows(catalog, &catalog->profile->frames.at[frame]);
    catalog->frame_spans.at[frame] =
        (struct pc_jsonl_span){.start = start, .count = catalog->frame_ids.count - start};
}

/** Hashes the ids of the stack's frames, which are left in the content. */
static struct pc_jsonl_stack_id hash_frames(struct pc_jsonl_catalog *catalog) {
    for (size_t i = 0; i < catalog->frames.count; i++) {
        struct pc_jsonl_span span = catalog->frame_spans.at[catalog->frames.at[i]];
        for (size_t row = span.start; row < span.start + span.count; row++)
            pc_buffer_le64(&catalog->content, catalog->frame_ids.at[row]);
    }
    struct pc_bytes content = pc_buffer_view(&catalog->content);
    XXH128_hash_t hash = XXH3_128bits(content.data, content.size);
    return (struct pc_jsonl_stack_id){.high = hash.high64, .low = hash.low64};
}

struct pc_jsonl_stack_id pc_jsonl_stack(struct pc_jsonl_catalog *catalog, uint32_t stack) {
    const struct pc_profile *profile = catalog->profile;
    struct pc_arena *arena = catalog->arena;
    if (!PC_VEC_COVER(arena, &catalog->stack_ids, stack) ||
        !PC_VEC_COVER(arena, &catalog->frame_spans, profile->frames.count))
        return (struct pc_jsonl_stack_id){0};
    struct pc_jsonl_stack_id *id = &catalog->stack_ids.at[stack];
    if (id->high || id->low || !pc_stack_frames(profile, stack, arena, &catalog->frames))
        return *id;

    for (size_t i = 0; i < catalog->frames.count; i++)
        catalog_frame(catalog, catalog->frames.at[i]);
    *id = hash_frames(catalog);
    if (is_new(catalog, STACKS, id->high, id->low)) {
        pc_jsonl_begin_row(catalog->json, "stacks");
        pc_jsonl_add_stack_id(catalog->json, "id", *id);
        pc_json_open(catalog->json, "frames", '[');
        for (size_t at = 0; at + 8 <= catalog->content.size; at += 8)
            add_id(catalog->json, NULL, pc_load_le64(catalog->content.data + at));
        pc_json_close(catalog->json, ']');
        pc_jsonl_end_row(catalog->json);
    }
    catalog->content.size = 0;
    return *id;
}
