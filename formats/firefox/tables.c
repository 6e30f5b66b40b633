#include "formats/firefox/tables.h"

#include "formats/firefox/columns.h"

static void write_nonzero(struct pc_firefox *w, uint32_t value) {
    if (value)
        pc_json_uint(&w->json, NULL, value);
    else
        pc_firefox_literal(w, "null");
}

/** The number of `id` in a table, or `none` for id 0. */
static void write_reference(struct pc_firefox *w, struct pc_used *table, uint32_t id, const char *none) {
    if (id)
        pc_json_uint(&w->json, NULL, pc_used_number(&w->arena, table, id));
    else
        pc_firefox_literal(w, none);
}

/** The viewer looks an address up in the library of the frame's function. It counts from the library's first
 *  segment, and has 32 signed bits. */
static void write_address(struct pc_firefox *w, uint32_t frame, uint32_t module, uint64_t minus) {
    uint64_t address = module ? pc_viewer_address(w->profile, frame, module) : 0;
    uint32_t mapping = w->profile->frames.at[frame].mapping;
    minus += mapping < w->profile->loads.count ? w->profile->loads.at[mapping].base : 0;
    pc_json_int(&w->json, NULL, address && address - minus <= INT32_MAX ? (int64_t)(address - minus) : -1);
}

static void read_prefixes(const struct pc_firefox *w, const void *user, size_t first, size_t count,
                          uint32_t *out) {
    (void)user;
    for (size_t i = 0; i < count; i++)
        out[i] = w->tree.nodes.at[first + i + 1].parent - 1; // The root becomes null.
}

static void read_keys(const struct pc_firefox *w, const void *user, size_t first, size_t count,
                      uint32_t *out) {
    (void)user;
    for (size_t i = 0; i < count; i++)
        out[i] = w->tree.nodes.at[first + i + 1].key;
}

static void write_stacks(struct pc_firefox *w) {
    size_t count = w->tree.nodes.count ? w->tree.nodes.count - 1 : 0;
    pc_firefox_begin_table(w, "stackTable", count);
    pc_firefox_index_column(w, "prefix", count, read_prefixes, NULL);
    pc_firefox_index_column(w, "frame", count, read_keys, NULL);
    pc_json_close(&w->json, '}');
}

/** The viewer marks a call as inlined only if its frame names the symbol that it is inlined into. Returns
 *  the frame that stands for that symbol, or 0. */
static uint32_t symbol_frame(struct pc_firefox *w, struct pc_map *by_symbol,
                             const struct pc_firefox_frame *row) {
    const struct pc_frame *frame = &w->profile->frames.at[row->frame];
    uint32_t module = pc_frame_module(w->profile, frame);
    if (!module || !w->display.rows.at[row->real].function)
        return 0;
    // The copies of one function, such as its cold part, are symbols of their own.
    uint64_t key = (uint64_t)module << 32 | w->profile->functions.at[frame->function].name;
    if (!pc_map_get(by_symbol, key, row->real))
        pc_map_put(&w->arena, by_symbol, key, row->real, row->frame);
    return pc_map_get(by_symbol, key, row->real);
}

static void write_frames(struct pc_firefox *w) {
    const struct pc_firefox_frame *frames = w->frames.at;
    size_t count = w->frames.count;
    struct pc_map by_symbol = {0};
    pc_firefox_begin_table(w, "frameTable", count);
    PC_FIREFOX_COLUMN (w, "func", i, count)
        pc_json_uint(&w->json, NULL, frames[i].shown - 1);
    PC_FIREFOX_COLUMN (w, "address", i, count)
        write_address(w, frames[i].frame, w->display.rows.at[frames[i].shown].module, 0);
    PC_FIREFOX_COLUMN (w, "inlineDepth", i, count)
        pc_json_uint(&w->json, NULL, frames[i].inline_depth);
    PC_FIREFOX_COLUMN (w, "category", i, count)
        pc_json_uint(&w->json, NULL, frames[i].category);
    PC_FIREFOX_COLUMN (w, "nativeSymbol", i, count)
        write_reference(w, &w->symbols, symbol_frame(w, &by_symbol, &frames[i]), "null");
    PC_FIREFOX_COLUMN (w, "line", i, count)
        write_nonzero(w, frames[i].line);
    pc_firefox_constant_column(w, "column", count, "null");
    pc_firefox_constant_column(w, "subcategory", count, "0");
    pc_firefox_constant_column(w, "innerWindowID", count, "0");
    pc_json_close(&w->json, '}');
}

static void write_functions(struct pc_firefox *w, struct pc_used *sources) {
    size_t count = w->display.rows.count ? w->display.rows.count - 1 : 0;
    const struct pc_identity *rows = w->display.rows.at;
    const struct pc_function *functions = w->profile->functions.at;
    pc_firefox_begin_table(w, "funcTable", count);
    PC_FIREFOX_COLUMN (w, "name", i, count)
        pc_firefox_string(w, rows[i + 1].name);
    PC_FIREFOX_COLUMN (w, "resource", i, count)
        write_reference(w, &w->libs, rows[i + 1].module, "-1");
    PC_FIREFOX_COLUMN (w, "source", i, count)
        write_reference(w, sources, rows[i + 1].file, "null");
    PC_FIREFOX_COLUMN (w, "lineNumber", i, count)
        write_nonzero(w, functions[rows[i + 1].function].start_line);
    pc_firefox_constant_column(w, "columnNumber", count, "null");
    pc_firefox_constant_column(w, "isJS", count, "false");
    pc_firefox_constant_column(w, "relevantForJS", count, "false");
    pc_json_close(&w->json, '}');
}

static void write_symbol_address(struct pc_firefox *w, uint32_t id) {
    const struct pc_frame *frame = &w->profile->frames.at[id];
    uint64_t instruction_offset = frame->symbol_offset - (frame->address - pc_frame_instruction(frame));
    write_address(w, id, pc_frame_module(w->profile, frame), instruction_offset);
}

static void write_symbols(struct pc_firefox *w) {
    const uint32_t *ids = w->symbols.ids.at;
    const struct pc_frame *frames = w->profile->frames.at;
    size_t count = w->symbols.ids.count;
    pc_firefox_begin_table(w, "nativeSymbols", count);
    PC_FIREFOX_COLUMN (w, "libIndex", i, count)
        write_reference(w, &w->libs, pc_frame_module(w->profile, &frames[ids[i]]), "null");
    PC_FIREFOX_COLUMN (w, "address", i, count)
        write_symbol_address(w, ids[i]);
    PC_FIREFOX_COLUMN (w, "name", i, count)
        pc_firefox_string(w, w->profile->functions.at[frames[ids[i]].function].name);
    PC_FIREFOX_COLUMN (w, "functionSize", i, count)
        write_nonzero(w, frames[ids[i]].symbol_size);
    pc_json_close(&w->json, '}');
}

/** Each library is the resource of the same number. */
static void write_resources(struct pc_firefox *w) {
    size_t count = w->libs.ids.count;
    pc_firefox_begin_table(w, "resourceTable", count);
    PC_FIREFOX_COLUMN (w, "lib", i, count)
        pc_json_uint(&w->json, NULL, i);
    PC_FIREFOX_COLUMN (w, "name", i, count)
        pc_firefox_string(w,
                          pc_profile_string(w->job->profile, pc_module_name(w->profile, w->libs.ids.at[i])));
    pc_firefox_constant_column(w, "host", count, "null");
    pc_firefox_constant_column(w, "type", count, "1");
    pc_json_close(&w->json, '}');
}

static void write_sources(struct pc_firefox *w, const struct pc_used *sources) {
    pc_firefox_begin_table(w, "sources", sources->ids.count);
    PC_FIREFOX_COLUMN (w, "filename", i, sources->ids.count)
        pc_firefox_string(w, sources->ids.at[i]);
    pc_firefox_constant_column(w, "uuid", sources->ids.count, "null");
    pc_json_close(&w->json, '}');
}

/** Breakpad takes the first 16 bytes of an ELF build id, filled up with zeros, for a GUID whose first three
 *  fields are little-endian. It writes that in capitals, and then an age of 0. Empty without a build id. */
static void write_breakpad_id(struct pc_firefox *w, struct pc_bytes build_id) {
    static const uint8_t byte_order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t id[2 * PC_COUNT(byte_order) + 1];
    memset(id, '0', sizeof id);
    for (size_t i = 0; i < 2 * PC_COUNT(byte_order); i++) {
        size_t from = 2 * (size_t)byte_order[i / 2] + i % 2;
        if (from < build_id.size)
            id[i] =
                build_id.data[from] >= 'a' ? (uint8_t)(build_id.data[from] - 'a' + 'A') : build_id.data[from];
    }
    pc_json_bytes(&w->json, "breakpadId", pc_bytes_of(id, build_id.size ? sizeof id : 0));
}

static void write_lib(struct pc_firefox *w, uint32_t id) {
    const struct pc_module *module = &w->profile->modules.at[id];
    pc_json_open(&w->json, NULL, '{');
    pc_json_bytes(&w->json, "name", pc_module_name(w->profile, id));
    pc_json_bytes(&w->json, "debugName", pc_module_name(w->profile, id));
    pc_json_bytes(&w->json, "path", pc_profile_text(w->profile, module->path));
    pc_json_bytes(&w->json, "debugPath", pc_profile_text(w->profile, module->path));
    pc_json_string(&w->json, "codeId",
                   module->build_id ? pc_profile_cstr(w->profile, module->build_id) : NULL);
    write_breakpad_id(w, pc_profile_text(w->profile, module->build_id));
    pc_json_string(&w->json, "arch", "");
    pc_json_close(&w->json, '}');
}

void pc_firefox_write_tables(struct pc_firefox *w) {
    struct pc_used sources = {0};
    pc_json_open(&w->json, "shared", '{');
    write_stacks(w);
    write_frames(w);
    write_functions(w, &sources);
    write_symbols(w);
    write_resources(w);
    write_sources(w, &sources);
    PC_FIREFOX_COLUMN (w, "stringArray", i, w->strings.ids.count)
        pc_json_bytes(&w->json, NULL, pc_profile_text(w->profile, w->strings.ids.at[i]));
    pc_json_close(&w->json, '}');
    PC_FIREFOX_COLUMN (w, "libs", i, w->libs.ids.count)
        write_lib(w, w->libs.ids.at[i]);
}
