#include "core/symbols/breakpad/breakpad.h"

#include "core/base/text.h"
#include "core/io/lines.h"
#include "core/symbols/breakpad/records.h"

struct pc_breakpad {
    struct pc_arena arena;
    struct pc_breakpad_records records;
    uint64_t damaged_line;
    uint64_t code_start, code_end;
    struct pc_range_map code; // To 1 + the index of a function.
};

/* ---- Which binary a file is for ---- */

enum { GUID_DIGITS = 32, MAX_ID_DIGITS = 128 };

/** NULL unless it is whole bytes in hex. */
static char *lower_case_hex(struct pc_arena *arena, struct pc_bytes digits) {
    char *id = digits.size && digits.size % 2 == 0 && digits.size <= MAX_ID_DIGITS
                   ? pc_arena_copy(arena, digits.data, digits.size)
                   : NULL;
    for (size_t i = 0; id && i < digits.size; i++) {
        id[i] = (char)(id[i] >= 'A' && id[i] <= 'F' ? id[i] - 'A' + 'a' : id[i]);
        if ((id[i] < '0' || id[i] > '9') && (id[i] < 'a' || id[i] > 'f'))
            return NULL;
    }
    return id;
}

/** A module's id is the build id's first 16 bytes, printed as a GUID whose first three fields are
 * little-endian (ConvertIdentifierToUUIDString in Breakpad's file_id.cc), and then an age of 0. */
static const char *build_id_of_module(struct pc_arena *arena, struct pc_bytes id) {
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t digits[GUID_DIGITS];
    if (id.size < GUID_DIGITS)
        return NULL;
    for (size_t i = 0; i < PC_COUNT(order); i++)
        memcpy(digits + 2 * i, id.data + 2 * order[i], 2);
    return lower_case_hex(arena, pc_bytes_of(digits, sizeof digits));
}

const char *pc_breakpad_build_id(struct pc_arena *arena, struct pc_bytes head, bool *is_whole_out) {
    head = pc_bytes_after(head, pc_bytes_starts(head, "\xef\xbb\xbf") ? 3 : 0);
    *is_whole_out = false;
    if (!pc_bytes_starts(head, "MODULE "))
        return NULL;
    uint8_t newline = pc_newline_of(head);
    struct pc_bytes module = pc_split_line(&head, newline);
    for (int skipped = 0; skipped < 3; skipped++) // The keyword, the system and the machine.
        pc_breakpad_word(&module);
    while (pc_bytes_starts(head, "INFO ")) {
        struct pc_bytes info = pc_split_line(&head, newline);
        pc_breakpad_word(&info);
        bool is_code_id = pc_bytes_is(pc_breakpad_word(&info), "CODE_ID");
        const char *id = is_code_id ? lower_case_hex(arena, pc_breakpad_word(&info)) : NULL;
        if (id) {
            *is_whole_out = true;
            return id;
        }
    }
    return build_id_of_module(arena, pc_breakpad_word(&module));
}

/* ---- Reading ---- */

struct reading {
    struct pc_context *ctx;
    struct pc_byte_range file;
    uint64_t offset;
};

static ptrdiff_t read_more(void *user, void *data, size_t size) {
    struct reading *reading = user;
    size = (size_t)PC_MIN(PC_MIN(size, PTRDIFF_MAX), reading->file.size - reading->offset);
    if (!pc_byte_range_read(reading->ctx, &reading->file, reading->offset, data, size))
        return -1;
    reading->offset += size;
    return (ptrdiff_t)size;
}

static bool read_records(struct pc_breakpad *b, struct pc_byte_range file) {
    struct reading reading = {.ctx = b->arena.ctx, .file = file};
    struct pc_input input = {.kind = PC_INPUT_CALLBACK,
                             .name = file.path ? file.path : "a symbol file",
                             .read = read_more,
                             .user = &reading};
    struct pc_line_reader reader;
    struct pc_bytes line;
    bool is_symbol_file = pc_line_reader_open(&reader, reading.ctx, &input) &&
                          pc_line_reader_next(&reader, &line) &&
                          pc_breakpad_records_init(&b->records, &b->arena, line);
    while (is_symbol_file && !b->records.too_large && pc_line_reader_next(&reader, &line)) {
        if (pc_bytes_starts(line, "MODULE ")) { // What follows is about another binary.
            b->damaged_line = b->damaged_line ? b->damaged_line : reader.number;
            break;
        }
        if (!pc_breakpad_add_record(&b->records, line, reader.has_end) && !b->damaged_line)
            b->damaged_line = reader.number;
    }
    pc_line_reader_close(&reader);
    if (b->damaged_line)
        atomic_fetch_or(&reading.ctx->went_without, PC_WITHOUT_UNSAFE);
    return is_symbol_file && !b->records.too_large && pc_ok(reading.ctx);
}

/** Where every function and every range of unwinding rules begins, in order, with 1 + the index of a function
 * or 0. Finds the range around all code on the way. */
static struct pc_keyed *sorted_starts(struct pc_breakpad *b, struct pc_arena *scratch, size_t *count_out) {
    const struct pc_breakpad_records *r = &b->records;
    size_t count = *count_out = r->functions.count + r->unwind_ranges.count;
    struct pc_keyed *starts = pc_symbols_allocate(scratch, count, sizeof *starts);
    if (!starts)
        return NULL;
    for (size_t i = 0; i < r->functions.count; i++) {
        const struct pc_breakpad_function *function = &r->functions.at[i];
        starts[i] = (struct pc_keyed){.key = function->start, .value = i + 1};
        b->code_end = PC_MAX(b->code_end, pc_saturating_add(function->start, PC_MAX(function->size, 1)));
    }
    for (size_t i = 0; i < r->unwind_ranges.count; i++) {
        starts[r->functions.count + i] = (struct pc_keyed){.key = r->unwind_ranges.at[i].start};
        b->code_end = PC_MAX(b->code_end, r->unwind_ranges.at[i].end);
    }
    if (!pc_sort_keyed(scratch, starts, count))
        return NULL;
    b->code_start = starts[0].key;
    return starts;
}

/** A PUBLIC reaches to whatever begins next, or to the end of its own unwinding rules. Breakpad itself goes
 * on to the next name, and so gives that of an exported function to the static ones that follow it. */
static bool size_public_symbols(struct pc_breakpad *b, struct pc_arena *scratch) {
    size_t count = 0;
    struct pc_range_map unwind;
    const struct pc_keyed *starts = sorted_starts(b, scratch, &count);
    if (!starts || !pc_range_map_init(&unwind, scratch, &b->records.unwind_ranges))
        return count == 0;
    uint64_t next = b->code_end;
    for (size_t i = count; i--;) {
        next = i + 1 < count && starts[i + 1].key != starts[i].key ? starts[i + 1].key : next;
        struct pc_breakpad_function *function =
            starts[i].value ? &b->records.functions.at[starts[i].value - 1] : NULL;
        if (!function || !function->is_public)
            continue;
        uint32_t rules = pc_range_map_find(&unwind, function->start);
        function->size =
            PC_MIN(next, rules ? b->records.unwind_ranges.at[rules - 1].end : next) - function->start;
    }
    return true;
}

static bool index_functions(struct pc_breakpad *b) {
    struct pc_arena scratch = {.ctx = b->arena.ctx};
    pc_ranked_ranges ranges = {0};
    bool fits = size_public_symbols(b, &scratch);
    for (size_t i = 0; fits && i < b->records.functions.count; i++) {
        const struct pc_breakpad_function *function = &b->records.functions.at[i];
        struct pc_ranked_range range = {.start = function->start,
                                        .end = function->start + function->size,
                                        .value = (uint32_t)i + 1,
                                        .rank = !function->is_public};
        fits = function->size == 0 || PC_VEC_PUSH_AFFORDABLE(&scratch, &ranges, range);
    }
    fits = fits && pc_range_map_init(&b->code, &b->arena, &ranges);
    pc_arena_release(&scratch);
    return fits;
}

struct pc_breakpad *pc_breakpad_create(struct pc_context *ctx, struct pc_byte_range file) {
    struct pc_breakpad *b = pc_arena_create(ctx, sizeof *b);
    if (b && read_records(b, file) && index_functions(b))
        return b;
    pc_breakpad_destroy(b);
    return NULL;
}

void pc_breakpad_destroy(struct pc_breakpad *breakpad) {
    pc_arena_destroy(breakpad);
}

/* ---- Lookups ---- */

uint64_t pc_breakpad_damaged_line(const struct pc_breakpad *breakpad) {
    return breakpad->damaged_line;
}

bool pc_breakpad_code_range(const struct pc_breakpad *breakpad, uint64_t *start_out, uint64_t *end_out) {
    *start_out = breakpad->code_start;
    *end_out = breakpad->code_end;
    return breakpad->code_start < breakpad->code_end;
}

static struct pc_breakpad_function *function_at(struct pc_breakpad *b, uint64_t address) {
    uint32_t id = pc_range_map_find(&b->code, address);
    return id ? &b->records.functions.at[id - 1] : NULL;
}

bool pc_breakpad_function(struct pc_breakpad *breakpad, uint64_t address, const char **name_out,
                          uint64_t *start_out, uint64_t *size_out) {
    const struct pc_breakpad_function *function = function_at(breakpad, address);
    if (!function || !function->name)
        return false;
    *name_out = function->name;
    *start_out = function->start;
    *size_out = function->size;
    return true;
}

static uint64_t key_of(uint32_t level, uint32_t offset) {
    return (uint64_t)level << 32 | offset;
}

/** The order of the records is not relied on, as only their depths and addresses are specified. */
static bool index_spans(struct pc_breakpad *b, struct pc_breakpad_function *function) {
    if (function->index)
        return true;
    struct pc_keyed *index = pc_symbols_allocate(&b->arena, function->span_count, sizeof *index);
    for (uint32_t i = 0; index && i < function->span_count; i++) {
        const struct pc_breakpad_span *span = &b->records.spans.at[function->first_span + i];
        index[i] =
            (struct pc_keyed){.key = key_of(span->level, span->offset), .value = function->first_span + i};
    }
    function->index = index && pc_sort_keyed(&b->arena, index, function->span_count) ? index : NULL;
    return function->index != NULL;
}

static const struct pc_breakpad_span *span_at(const struct pc_breakpad *b,
                                              const struct pc_breakpad_function *function, uint32_t level,
                                              uint32_t offset) {
    const struct pc_range_map sorted = {.pieces = function->index, .count = function->span_count};
    const struct pc_keyed *floor = pc_range_map_piece(&sorted, key_of(level, offset));
    const struct pc_breakpad_span *span = floor ? &b->records.spans.at[floor->value] : NULL;
    return span && span->level == level && offset - span->offset < span->size ? span : NULL;
}

static struct pc_source_frame place_of(const struct pc_breakpad *b, const struct pc_breakpad_span *span) {
    if (!span)
        return (struct pc_source_frame){0};
    return (struct pc_source_frame){.file = pc_breakpad_name(&b->records, PC_BREAKPAD_FILES, span->file),
                                    .line = span->line};
}

size_t pc_breakpad_frames(struct pc_breakpad *breakpad, uint64_t address,
                          struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]) {
    struct pc_breakpad_function *function = function_at(breakpad, address);
    if (!function || function->damaged || !index_spans(breakpad, function))
        return 0;
    uint32_t offset = (uint32_t)(address - function->start);
    uint32_t level = 0;
    while (span_at(breakpad, function, level + 1, offset))
        level++;
    size_t count = pc_source_frames_add(out, 0, place_of(breakpad, span_at(breakpad, function, 0, offset)));
    for (; level; level--) {
        const struct pc_breakpad_span *call = span_at(breakpad, function, level, offset);
        out[count - 1].function = pc_breakpad_name(&breakpad->records, PC_BREAKPAD_ORIGINS, call->origin);
        count = pc_source_frames_add(out, count, place_of(breakpad, call));
    }
    out[count - 1].function = function->name;
    return count;
}
