#include "core/symbols/breakpad/records.h"

#include "core/base/text.h"
#include "core/symbols/dwarf/source_frame.h"

/** The rest of a line. Take a run of fields, then look at `failed` once. */
struct fields {
    struct pc_bytes rest;
    bool failed;
};

struct pc_bytes pc_breakpad_word(struct pc_bytes *rest) {
    struct pc_bytes word = pc_text_split(rest, ' ');
    while (rest->size && rest->data[0] == ' ')
        *rest = pc_bytes_after(*rest, 1);
    return word;
}

static uint64_t hex(struct fields *f) {
    uint64_t value = 0;
    f->failed |= !pc_text_number(pc_breakpad_word(&f->rest), 16, &value);
    return value;
}

/** dump_syms writes -1 for a file that it does not know. */
static uint32_t decimal(struct fields *f) {
    struct pc_bytes word = pc_breakpad_word(&f->rest);
    uint64_t value = UINT32_MAX;
    f->failed |= !pc_bytes_is(word, "-1") && (!pc_text_number(word, 10, &value) || value > UINT32_MAX);
    return (uint32_t)value;
}

static uint32_t line_number(struct fields *f) {
    uint32_t line = decimal(f);
    return line == UINT32_MAX ? 0 : line;
}

static bool take_word(struct fields *f, const char *word) {
    struct pc_bytes rest = f->rest;
    bool is_there = pc_bytes_is(pc_breakpad_word(&rest), word);
    f->rest = is_there ? rest : f->rest;
    return is_there;
}

static const char *rest_as_name(struct pc_breakpad_records *r, const struct fields *f) {
    if (f->failed || f->rest.size == 0 || pc_bytes_is(f->rest, "<name omitted>"))
        return NULL;
    r->too_large |=
        !pc_symbols_can_afford(r->arena->ctx, f->rest.size + (4 << 20)); // The arena's next chunk.
    return r->too_large ? NULL : pc_arena_copy(r->arena, f->rest.data, f->rest.size);
}

static void add_name(struct pc_breakpad_records *r, struct fields *f, enum pc_breakpad_list list) {
    uint32_t number = decimal(f);
    const char *name = rest_as_name(r, f);
    if (!name)
        return;
    r->too_large |= !pc_symbols_can_afford(r->arena->ctx, 4 * sizeof(struct pc_map_slot) * r->names.count) ||
                    !PC_VEC_PUSH_AFFORDABLE(r->arena, &r->names, name) ||
                    !pc_map_put(r->arena, &r->names_by_number, number, list, (uint32_t)r->names.count);
}

static void add_function(struct pc_breakpad_records *r, struct fields *f, bool is_public) {
    take_word(f, "m"); // Several functions share this code.
    struct pc_breakpad_function function = {
        .start = hex(f), .first_span = (uint32_t)r->spans.count, .is_public = is_public};
    if (!is_public)
        function.size = hex(f);
    else if (r->is_arm)
        function.start &= ~UINT64_C(1);
    hex(f); // The bytes of its parameters.
    f->failed |= function.size > UINT32_MAX || function.start + function.size < function.start;
    function.name = rest_as_name(r, f);
    r->too_large |= !f->failed && !PC_VEC_PUSH_AFFORDABLE(r->arena, &r->functions, function);
    r->in_function = !f->failed && !r->too_large && !is_public;
}

/** Reads the span's address and size. */
static void read_range(const struct pc_breakpad_records *r, struct fields *f, struct pc_breakpad_span *span) {
    uint64_t start = hex(f);
    uint64_t end = pc_saturating_add(start, hex(f));
    f->failed |= !r->in_function;
    if (f->failed)
        return;
    // An INLINE record is repeated whole for each part of a function, so only what is in this part counts.
    const struct pc_breakpad_function *function = &r->functions.at[r->functions.count - 1];
    start = PC_MAX(start, function->start);
    end = PC_MIN(end, function->start + function->size);
    span->offset = (uint32_t)(start - function->start);
    span->size = start < end ? (uint32_t)(end - start) : 0;
}

static void add_span(struct pc_breakpad_records *r, const struct fields *f, struct pc_breakpad_span span) {
    if (f->failed || span.size == 0)
        return;
    if (PC_VEC_PUSH_AFFORDABLE(r->arena, &r->spans, span))
        r->functions.at[r->functions.count - 1].span_count++;
    else
        r->too_large = true;
}

static void add_line(struct pc_breakpad_records *r, struct fields *f) {
    struct pc_breakpad_span span = {0};
    read_range(r, f, &span);
    span.line = line_number(f);
    span.file = decimal(f);
    f->failed |= f->rest.size != 0;
    add_span(r, f, span);
}

static void add_inlined_call(struct pc_breakpad_records *r, struct fields *f) {
    uint32_t depth = decimal(f);
    struct pc_breakpad_span span = {.level = depth + 1};
    span.line = line_number(f);
    span.file = decimal(f);
    span.origin = decimal(f);
    f->failed |= depth >= PC_MAX_INLINE_DEPTH;
    while (f->rest.size && !f->failed) {
        read_range(r, f, &span);
        add_span(r, f, span);
    }
}

static void add_unwind_range(struct pc_breakpad_records *r, struct fields *f) {
    struct pc_ranked_range range = {.start = hex(f), .value = (uint32_t)r->unwind_ranges.count + 1};
    range.end = pc_saturating_add(range.start, hex(f));
    r->too_large |=
        !f->failed && range.start < range.end && !PC_VEC_PUSH_AFFORDABLE(r->arena, &r->unwind_ranges, range);
}

/** Whether a word is like INFO, so perhaps the name of a record that a later dump_syms writes. */
static bool is_keyword(struct pc_bytes word) {
    bool is_hex = true;
    for (size_t i = 0; i < word.size; i++) {
        if ((word.data[i] < 'A' || word.data[i] > 'Z') && word.data[i] != '_')
            return false;
        is_hex &= word.data[i] <= 'F';
    }
    return !is_hex;
}

static void add(struct pc_breakpad_records *r, struct fields *f) {
    struct pc_bytes line = f->rest;
    struct pc_bytes word = pc_breakpad_word(&f->rest);
    if (!is_keyword(word)) {
        f->rest = line;
        add_line(r, f);
    } else if (pc_bytes_is(word, "INLINE")) {
        add_inlined_call(r, f);
    } else if (pc_bytes_is(word, "FUNC") || pc_bytes_is(word, "PUBLIC")) {
        add_function(r, f, pc_bytes_is(word, "PUBLIC"));
    } else if (pc_bytes_is(word, "FILE")) {
        add_name(r, f, PC_BREAKPAD_FILES);
    } else if (pc_bytes_is(word, "INLINE_ORIGIN")) {
        add_name(r, f, PC_BREAKPAD_ORIGINS);
    } else if (pc_bytes_is(word, "STACK")) {
        r->in_function = false;
        if (take_word(f, "CFI") && take_word(f, "INIT"))
            add_unwind_range(r, f);
    }
}

bool pc_breakpad_records_init(struct pc_breakpad_records *records, struct pc_arena *arena,
                              struct pc_bytes first_line) {
    bool is_module = pc_bytes_is(pc_breakpad_word(&first_line), "MODULE");
    pc_breakpad_word(&first_line); // The system.
    *records = (struct pc_breakpad_records){.arena = arena,
                                            .is_arm = pc_bytes_is(pc_breakpad_word(&first_line), "arm")};
    return is_module;
}

bool pc_breakpad_add_record(struct pc_breakpad_records *records, struct pc_bytes line, bool is_whole) {
    // A name or a number that was cut short would look sound. Of the rules for unwinding, no end is read.
    struct fields f = {.rest = line, .failed = !is_whole && !pc_bytes_starts(line, "STACK ")};
    if (line.size == 0)
        return true;
    if (!f.failed)
        add(records, &f);
    if (f.failed && records->in_function)
        records->functions.at[records->functions.count - 1].damaged = true;
    return !f.failed;
}

const char *pc_breakpad_name(const struct pc_breakpad_records *records, enum pc_breakpad_list list,
                             uint32_t number) {
    uint32_t id = pc_map_get(&records->names_by_number, number, list);
    return id ? records->names.at[id - 1] : NULL;
}
