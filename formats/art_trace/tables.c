#include "formats/art_trace/tables.h"

#include "core/base/text.h"
#include "core/io/lines.h"

#include <utf8proc.h>

void pc_art_tables_init(struct pc_art_tables *tables, struct pc_job *job, struct pc_arena *arena) {
    *tables = (struct pc_art_tables){.job = job, .arena = arena, .text.arena = arena, .pid = PC_NO_ID};
}

/* ---- Names ---- */

/** The ten bits of a surrogate of UTF-16 that is written as three bytes, of which the second begins with
 * `half`; or -1. */
static int32_t surrogate_at(struct pc_bytes text, uint8_t half) {
    if (text.size < 3 || text.data[0] != 0xed || (text.data[1] & 0xf0) != half)
        return -1;
    return (text.data[1] & 0x0f) << 6 | (text.data[2] & 0x3f);
}

/** Names are in the modified UTF-8 of dex files, where a character beyond 16 bits is a pair of surrogates. */
static void add_name(struct pc_buffer *out, struct pc_bytes name) {
    for (const uint8_t *lead; name.size && (lead = memchr(name.data, 0xed, name.size));) {
        pc_buffer_add(out, name.data, (size_t)(lead - name.data));
        name = pc_bytes_after(name, (size_t)(lead - name.data));
        const int32_t high = surrogate_at(name, 0xa0), low = surrogate_at(pc_bytes_after(name, 3), 0xb0);
        const bool is_pair = high >= 0 && low >= 0;
        uint8_t bytes[4] = {0xed};
        pc_buffer_add(out, bytes,
                      is_pair ? (size_t)utf8proc_encode_char(0x10000 + (high << 10 | low), bytes) : 1);
        name = pc_bytes_after(name, is_pair ? 6 : 1);
    }
    pc_buffer_bytes(out, name);
}

bool pc_art_add_method(struct pc_art_tables *tables, uint64_t id, struct pc_bytes line_without_id) {
    struct pc_bytes rest = pc_text_trim(line_without_id);
    const struct pc_bytes class = pc_text_split(&rest, '\t');
    const struct pc_bytes name = pc_text_split(&rest, '\t');
    pc_text_split(&rest, '\t'); // The signature.
    const struct pc_bytes file = pc_text_split(&rest, '\t');
    if (name.size == 0)
        return false;
    if (pc_map_get(&tables->method_by_id, id, 0))
        return true;

    struct pc_buffer *text = &tables->text;
    text->size = 0;
    add_name(text, class);
    for (size_t i = 0; i < text->size; i++) // Dalvik has slashes between packages.
        text->data[i] = text->data[i] == '/' ? '.' : text->data[i];
    pc_buffer_char(text, '.');
    add_name(text, name);
    struct pc_profile *profile = tables->job->profile;
    struct pc_art_method method = {.name = pc_profile_string(profile, pc_buffer_view(text))};
    // ART prints a missing source file through %s, which Bionic spells so.
    method.file = pc_bytes_is(file, "(null)") ? 0 : pc_profile_string(profile, file);
    uint64_t line = 0;
    method.line = pc_text_number(rest, 10, &line) && line <= INT32_MAX ? (uint32_t)line : 0;
    if (PC_VEC_PUSH(tables->arena, &tables->methods, method))
        pc_map_put(tables->arena, &tables->method_by_id, id, 0, (uint32_t)tables->methods.count);
    return true;
}

bool pc_art_add_method_line(struct pc_art_tables *tables, struct pc_bytes line) {
    const struct pc_bytes digits = pc_text_split(&line, '\t');
    uint64_t id = 0; // printf's %#x writes 0 without the prefix.
    return pc_text_number(pc_bytes_after(digits, pc_bytes_starts(digits, "0x") ? 2 : 0), 16, &id) &&
           pc_art_add_method(tables, id, line);
}

void pc_art_name_thread(struct pc_art_tables *tables, uint32_t tid, struct pc_bytes name) {
    tables->text.size = 0;
    add_name(&tables->text, name);
    pc_map_put(tables->arena, &tables->thread_names, tid, 0,
               pc_profile_string(tables->job->profile, pc_buffer_view(&tables->text)));
}

uint32_t pc_art_frame(struct pc_art_tables *tables, uint64_t id) {
    struct pc_profile *profile = tables->job->profile;
    const uint32_t row = pc_map_get(&tables->method_by_id, id, 0);
    if (!row)
        return pc_profile_frame(profile, &(struct pc_frame){0});
    struct pc_art_method *method = &tables->methods.at[row - 1];
    if (!method->frame) {
        const struct pc_function function = {
            .name = method->name, .file = method->file, .start_line = method->line};
        method->frame =
            pc_profile_frame(profile, &(struct pc_frame){.function = pc_profile_function(profile, function)});
    }
    return method->frame;
}

struct pc_thread pc_art_thread(const struct pc_art_tables *tables, uint32_t tid) {
    return (struct pc_thread){.pid = tables->pid,
                              .tid = tid <= INT32_MAX ? (int32_t)tid : PC_NO_ID,
                              .name = pc_map_get(&tables->thread_names, tid, 0)};
}

/* ---- The text ---- */

static enum pc_art_clock clock_named(struct pc_bytes name) {
    if (pc_bytes_is(name, "dual"))
        return PC_ART_DUAL;
    if (pc_bytes_is(name, "thread-cpu"))
        return PC_ART_THREAD_CPU;
    return pc_bytes_is(name, "wall") || pc_bytes_is(name, "global") ? PC_ART_WALL : PC_ART_UNNAMED;
}

/** Settings that say nothing about the samples are passed over, as is the line with the version. */
static bool take_setting(struct pc_art_tables *tables, struct pc_bytes value) {
    const struct pc_bytes key = pc_text_split(&value, '=');
    uint64_t number = 0;
    pc_text_number(value, 10, &number);
    if (pc_bytes_is(key, "clock"))
        return (tables->clock = clock_named(value)) != PC_ART_UNNAMED;
    if (pc_bytes_is(key, "pid") && number && number <= INT32_MAX)
        tables->pid = (int32_t)number;
    else if (pc_bytes_is(key, "elapsed-time-usec"))
        tables->elapsed_ns = pc_saturating_multiply(number, 1000);
    else if (pc_bytes_is(key, "num-method-calls"))
        tables->record_count = number;
    else if (pc_bytes_is(key, "data-file-overflow"))
        tables->has_overflowed = pc_bytes_is(value, "true");
    else if (pc_bytes_is(key, "vm"))
        tables->vm = pc_arena_text(tables->arena, value.data, value.size);
    return true;
}

/** A thread's name may hold a newline, which is not escaped. So a line that is no thread's is no damage. */
static bool take_thread(struct pc_art_tables *tables, struct pc_bytes line) {
    uint64_t tid = 0;
    if (pc_text_number(pc_text_split(&line, '\t'), 10, &tid) && tid <= UINT32_MAX)
        pc_art_name_thread(tables, (uint32_t)tid, line);
    return true;
}

bool pc_art_read_text(struct pc_art_tables *tables, struct pc_source *source) {
    bool (*take)(struct pc_art_tables *, struct pc_bytes) = take_setting;
    struct pc_line_reader reader = {.source = source, .newline = '\n'};
    for (struct pc_bytes line; pc_line_reader_next(&reader, &line) && reader.has_end;) {
        if (pc_bytes_is(line, "*end"))
            return true;
        if (pc_bytes_is(line, "*threads"))
            take = take_thread;
        else if (pc_bytes_is(line, "*methods"))
            take = pc_art_add_method_line;
        else if (line.size && !take(tables, line))
            pc_report_damage(tables->job->report, source->ctx, reader.offset,
                             "a line of the trace's text cannot be read");
    }
    return false;
}
