#include "formats/firefox/read/load.h"

#include "core/base/text.h"
#include "formats/firefox/read/meta.h"

enum { DEEPEST_PROCESS = 8 }; // Firefox nests them one deep.

#define LOAD_TABLE(document, weights, ...) \
    do { \
        const struct pc_firefox_column columns[] = {__VA_ARGS__}; \
        pc_firefox_load_table(document, columns, PC_COUNT(columns), weights); \
    } while (0)

/* ---- Tables ---- */

static void load_strings(struct pc_json_document *document, struct pc_firefox_tables *tables) {
    tables->strings.count = 0;
    PC_JSON_ITEMS (document) {
        const struct pc_bytes text = document->json.text;
        struct pc_firefox_text row = {0};
        if (document->json.token == PC_JSON_STRING)
            row.bytes = pc_bytes_of(pc_arena_copy(&document->arena, text.data, text.size), text.size);
        PC_VEC_PUSH(&document->arena, &tables->strings, row);
    }
}

static void load_frame_table(struct pc_json_document *document, struct pc_firefox_tables *t) {
    LOAD_TABLE(document, NULL, {.name = "location", .out = &t->frames.location},
               {.name = "func", .out = &t->frames.func}, {.name = "address", .out = &t->frames.address},
               {.name = "inlineDepth", .out = &t->frames.inline_depth},
               {.name = "lib", .out = &t->frames.lib}, {.name = "line", .out = &t->frames.line},
               {.name = "column", .out = &t->frames.column},
               {.name = "category", .out = &t->frames.category});
}

static void load_tables_member(struct pc_json_document *document, struct pc_firefox_tables *t) {
    if (pc_json_key_is(document, "stringArray") || pc_json_key_is(document, "stringTable"))
        load_strings(document, t);
    else if (pc_json_key_is(document, "stackTable"))
        LOAD_TABLE(document, NULL, {.name = "frame", .out = &t->stacks.frame},
                   {.name = "prefix", .out = &t->stacks.prefix},
                   {.name = "prefixOffset", .out = &t->stacks.prefix_offset});
    else if (pc_json_key_is(document, "frameTable"))
        load_frame_table(document, t);
    else if (pc_json_key_is(document, "funcTable"))
        LOAD_TABLE(document, NULL, {.name = "name", .out = &t->functions.name},
                   {.name = "resource", .out = &t->functions.resource},
                   {.name = "fileName", .out = &t->functions.file_name},
                   {.name = "source", .out = &t->functions.source},
                   {.name = "lineNumber", .out = &t->functions.line});
    else if (pc_json_key_is(document, "resourceTable"))
        LOAD_TABLE(document, NULL, {.name = "lib", .out = &t->resource_libs});
    else if (pc_json_key_is(document, "sources"))
        LOAD_TABLE(document, NULL, {.name = "filename", .out = &t->source_files});
}

/* ---- Libraries ---- */

/** In lower case; 0 unless the value is whole bytes in hex. */
static uint32_t build_id_of(struct pc_json_document *document, struct pc_bytes hex) {
    uint8_t digits[PC_BUILD_ID_MAX_DIGITS];
    if (document->json.token != PC_JSON_STRING || hex.size > sizeof digits || hex.size % 2)
        return 0;
    for (size_t i = 0; i < hex.size; i++) {
        uint64_t digit = 0;
        if (!pc_text_number(pc_bytes_of(hex.data + i, 1), 16, &digit))
            return 0;
        digits[i] = (uint8_t) "0123456789abcdef"[digit];
    }
    return pc_profile_string(document->profile, pc_bytes_of(digits, hex.size));
}

/** The reverse of write_breakpad_id() in the writer. It is 0 for an id of zeros, which stands for none. */
static uint32_t build_id_in_breakpad_id(struct pc_json_document *document) {
    static const uint8_t byte_order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    const struct pc_bytes id = document->json.text;
    uint8_t digits[2 * PC_COUNT(byte_order)];
    bool is_zero = true;
    for (size_t i = 0; i < sizeof digits && id.size >= sizeof digits; i++) {
        digits[i] = id.data[2 * (size_t)byte_order[i / 2] + i % 2];
        is_zero &= digits[i] == '0';
    }
    return is_zero ? 0 : build_id_of(document, pc_bytes_of(digits, sizeof digits));
}

/** A kernel's addresses are beyond 63 bits. */
static uint64_t address_of(const struct pc_json_document *document) {
    uint64_t address = 0;
    return pc_text_number(document->json.text, 10, &address) ? address : 0;
}

static void load_lib(struct pc_json_document *document, struct pc_firefox_process *process) {
    struct pc_firefox_lib lib = {0};
    uint32_t name = 0;
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "path"))
            lib.path = pc_json_profile_string(document);
        else if (pc_json_key_is(document, "name"))
            name = pc_json_profile_string(document);
        else if (pc_json_key_is(document, "codeId"))
            lib.build_id = build_id_of(document, document->json.text);
        else if (pc_json_key_is(document, "breakpadId"))
            lib.breakpad_build_id = build_id_in_breakpad_id(document);
        else if (pc_json_key_is(document, "start"))
            lib.start = address_of(document);
        else if (pc_json_key_is(document, "end"))
            lib.end = address_of(document);
        else if (pc_json_key_is(document, "offset"))
            lib.offset = address_of(document);
    }
    lib.path = lib.path ? lib.path : name;
    if (document->json.token != PC_JSON_END)
        PC_VEC_PUSH(&document->arena, &process->libs, lib);
}

/* ---- Threads and processes ---- */

static void load_samples(struct pc_json_document *document, struct pc_firefox_thread *thread) {
    LOAD_TABLE(document, &thread->weights, {.name = "stack", .out = &thread->stacks},
               {.name = "time", .out = &thread->times_ns, .is_time = true},
               {.name = "timeDeltas", .out = &thread->deltas_ns, .is_time = true});
    thread->has_samples = pc_json_is_closed(document);
}

static void load_thread(struct pc_json_document *document, struct pc_firefox_content *content,
                        struct pc_firefox_process *process) {
    struct pc_firefox_thread thread = {.offset = document->json.offset,
                                       .ids = {.pid = PC_NO_ID, .tid = PC_NO_ID}};
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "name")) {
            thread.ids.name = pc_json_profile_string(document);
        } else if (pc_json_key_is(document, "processName")) {
            thread.ids.process_name = pc_json_profile_string(document);
        } else if (pc_json_key_is(document, "pid")) {
            thread.ids.pid = pc_json_thread_id(document);
        } else if (pc_json_key_is(document, "tid")) {
            thread.ids.tid = pc_json_thread_id(document);
            thread.repeats_tid = pc_text_contains(document->json.text, ".");
        } else if (pc_json_key_is(document, "samples")) {
            load_samples(document, &thread);
        } else if (pc_json_key_is(document, "perfconv")) {
            pc_own_track_read(document, &thread.own);
        } else if (pc_json_key_is(document, "nativeAllocations") ||
                   pc_json_key_is(document, "jsAllocations")) {
            content->allocations += document->json.token == PC_JSON_OBJECT;
        } else {
            load_tables_member(document, &thread.tables);
        }
    }
    thread.is_whole = document->json.token != PC_JSON_END;
    PC_VEC_PUSH(&document->arena, &process->threads, thread);
}

static void load_process_member(struct pc_json_document *document, struct pc_firefox_content *content,
                                struct pc_firefox_process *process, bool is_outermost) {
    if (pc_json_key_is(document, "meta")) {
        pc_firefox_load_meta(document, is_outermost ? content : NULL, process);
    } else if (pc_json_key_is(document, "libs")) {
        PC_JSON_ITEMS (document)
            load_lib(document, process);
    } else if (pc_json_key_is(document, "shared")) {
        PC_JSON_MEMBERS (document)
            load_tables_member(document, &process->shared);
    } else if (pc_json_key_is(document, "threads")) {
        content->has_threads = true;
        PC_JSON_ITEMS (document)
            load_thread(document, content, process);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): DEEPEST_PROCESS bounds it.
static void load_process(struct pc_json_document *document, struct pc_firefox_content *content, int depth) {
    struct pc_firefox_process process = {.interval_ns = PC_JSON_NONE, .start_ns = PC_JSON_NONE};
    PC_JSON_MEMBERS (document) {
        if (!pc_json_key_is(document, "processes")) {
            load_process_member(document, content, &process, depth == 0);
            continue;
        }
        PC_JSON_ITEMS (document) {
            if (depth == DEEPEST_PROCESS || document->json.token != PC_JSON_OBJECT)
                pc_json_damage(document, document->json.offset,
                               "a child process is no object, or is nested too deeply");
            else
                load_process(document, content, depth + 1);
        }
    }
    PC_VEC_PUSH(&document->arena, &content->processes, process);
}

void pc_firefox_load(struct pc_json_document *document, struct pc_firefox_content *out) {
    *out = (struct pc_firefox_content){0};
    load_process(document, out, 0);
}
