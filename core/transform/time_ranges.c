#include "core/transform/time_ranges.h"

#include "core/base/text.h"
#include "core/io/lines.h"

#include <stdlib.h>

enum scope { SCOPE_GLOBAL, SCOPE_PROCESS, SCOPE_THREAD };

static const struct command {
    const char *word;
    enum scope scope;
    bool begins;
} commands[] = {
    {.word = "GLOBAL_BEGIN", .scope = SCOPE_GLOBAL, .begins = true},
    {.word = "GLOBAL_END", .scope = SCOPE_GLOBAL, .begins = false},
    {.word = "PROCESS_BEGIN", .scope = SCOPE_PROCESS, .begins = true},
    {.word = "PROCESS_END", .scope = SCOPE_PROCESS, .begins = false},
    {.word = "THREAD_BEGIN", .scope = SCOPE_THREAD, .begins = true},
    {.word = "THREAD_END", .scope = SCOPE_THREAD, .begins = false},
};

struct pc_time_range {
    uint64_t owner;
    uint64_t begin_ns, last_ns; // Both included.
};

struct parser {
    struct pc_time_ranges *out;
    struct pc_arena *arena;
    struct pc_map latest; // From an owner to 1 + the index of its latest range.
    bool any_command;
};

static uint64_t owner_of(enum scope scope, int32_t id) {
    return (uint64_t)scope << 32 | (uint32_t)id;
}

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

/** Takes the first word off `text`, which does not begin with a blank. */
static struct pc_bytes take_word(struct pc_bytes *text) {
    size_t size = 0;
    while (size < text->size && !is_blank(text->data[size]))
        size++;
    const struct pc_bytes word = pc_bytes_first(*text, size);
    *text = pc_text_trim(pc_bytes_after(*text, size));
    return word;
}

/** Whether the line has the word; if so, `rest_out` is what follows it. A log may well have longer words,
 * such as CLOCK_MONOTONIC or ALARM_CLOCK. */
static bool find_word(struct pc_bytes line, const char *word, struct pc_bytes *rest_out) {
    const size_t at = pc_text_find(line, word);
    if (at == SIZE_MAX)
        return false;
    const struct pc_bytes rest = pc_bytes_after(line, at + strlen(word));
    const uint8_t before = at ? line.data[at - 1] : ' ', after = rest.size ? rest.data[0] : ' ';
    *rest_out = pc_text_trim(rest);
    return before != '_' && after != '_' && !(before >= 'A' && before <= 'Z') &&
           !(after >= 'A' && after <= 'Z');
}

/** These return what is wrong, or NULL. A second begin and an end without a begin do nothing. */
static const char *apply(struct parser *parser, const struct command *command, int32_t id, uint64_t time_ns) {
    struct pc_time_ranges *out = parser->out;
    uint64_t owner = owner_of(command->scope, id);
    uint32_t latest = pc_map_get(&parser->latest, owner, 0);
    struct pc_time_range *open = latest ? &out->ranges.at[latest - 1] : NULL;
    if (open && open->last_ns != UINT64_MAX)
        open = NULL;

    if (command->begins && !open &&
        PC_VEC_PUSH(parser->arena, &out->ranges,
                    (struct pc_time_range){.owner = owner, .begin_ns = time_ns, .last_ns = UINT64_MAX})) {
        pc_map_put(parser->arena, &parser->latest, owner, 0, (uint32_t)out->ranges.count);
        out->scopes |= 1u << command->scope;
    } else if (!command->begins && open) {
        if (time_ns <= open->begin_ns)
            return "the range does not end after it begins";
        open->last_ns = time_ns - 1;
    }
    return NULL;
}

static const char *parse_command(struct parser *parser, const struct command *command, struct pc_bytes rest) {
    uint64_t id = 0, time_ns = 0;
    parser->any_command = true;
    if (command->scope != SCOPE_GLOBAL && (!pc_text_number(take_word(&rest), 10, &id) || id > INT32_MAX))
        return "expected a pid or tid, and a time in nanoseconds";
    if (!pc_text_number(pc_text_trim(rest), 10, &time_ns))
        return "expected a time in nanoseconds";
    return apply(parser, command, (int32_t)id, time_ns);
}

static const char *parse_line(struct parser *parser, struct pc_bytes line) {
    struct pc_bytes rest;
    if (find_word(line, "CLOCK", &rest)) {
        const struct pc_bytes clock = take_word(&rest);
        parser->any_command = true;
        parser->out->clock = pc_arena_text(parser->arena, clock.data, clock.size);
        return clock.size && !rest.size ? NULL : "expected the name of one clock";
    }
    for (size_t i = 0; i < PC_COUNT(commands); i++)
        if (find_word(line, commands[i].word, &rest))
            return parse_command(parser, &commands[i], rest);
    return NULL;
}

static int compare_ranges(const void *left, const void *right) {
    const struct pc_time_range *a = left, *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static void sort_and_join(struct pc_time_ranges *ranges) {
    struct pc_time_range *at = ranges->ranges.at;
    if (!ranges->ranges.count)
        return;
    qsort(at, ranges->ranges.count, sizeof *at, compare_ranges);
    size_t last = 0;
    for (size_t i = 1; i < ranges->ranges.count; i++) {
        if (at[i].owner == at[last].owner && at[i].begin_ns <= at[last].last_ns)
            at[last].last_ns = PC_MAX(at[last].last_ns, at[i].last_ns);
        else
            at[++last] = at[i];
    }
    ranges->ranges.count = last + 1;
}

void pc_time_ranges_read(struct pc_time_ranges *ranges, struct pc_arena *arena,
                         const struct pc_input *input) {
    struct pc_line_reader lines;
    struct parser parser = {.out = ranges, .arena = arena};
    *ranges = (struct pc_time_ranges){.clock = "monotonic"};
    bool is_open = pc_line_reader_open(&lines, arena->ctx, input);
    for (struct pc_bytes line; is_open && pc_line_reader_next(&lines, &line);) {
        const char *fault = parse_line(&parser, line);
        if (fault)
            pc_fail(arena->ctx, PC_E_USAGE, "%s:%zu: %s", input->name, (size_t)lines.number, fault);
    }
    pc_line_reader_close(&lines);
    if (!parser.any_command)
        pc_fail(arena->ctx, PC_E_USAGE, "%s is no filter file: no line has a command such as GLOBAL_BEGIN",
                input->name);
    sort_and_join(ranges);
}

static bool scope_holds(const struct pc_time_ranges *ranges, enum scope scope, int32_t id, uint64_t time_ns) {
    if (!(ranges->scopes & 1u << scope))
        return true;
    struct pc_time_range key = {.owner = owner_of(scope, id), .begin_ns = time_ns};
    size_t low = 0;
    for (size_t high = ranges->ranges.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_ranges(&ranges->ranges.at[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low && ranges->ranges.at[low - 1].owner == key.owner &&
           time_ns <= ranges->ranges.at[low - 1].last_ns;
}

bool pc_time_ranges_hold(const struct pc_time_ranges *ranges, int32_t pid, int32_t tid, uint64_t time_ns) {
    return scope_holds(ranges, SCOPE_GLOBAL, 0, time_ns) &&
           scope_holds(ranges, SCOPE_PROCESS, pid, time_ns) &&
           scope_holds(ranges, SCOPE_THREAD, tid, time_ns);
}

struct pc_time_span pc_time_ranges_narrow(const struct pc_time_ranges *ranges, struct pc_time_span span) {
    for (unsigned scope = SCOPE_GLOBAL; scope <= SCOPE_THREAD; scope++) {
        if (!(ranges->scopes & 1u << scope))
            continue;
        struct pc_time_span hull = {.begin_ns = UINT64_MAX};
        for (size_t i = 0; i < ranges->ranges.count; i++) {
            const struct pc_time_range *range = &ranges->ranges.at[i];
            if (range->owner >> 32 == scope && range->begin_ns <= span.last_ns &&
                range->last_ns >= span.begin_ns) {
                hull.begin_ns = PC_MIN(hull.begin_ns, range->begin_ns);
                hull.last_ns = PC_MAX(hull.last_ns, range->last_ns);
            }
        }
        if (hull.begin_ns > hull.last_ns)
            return (struct pc_time_span){.begin_ns = span.begin_ns, .last_ns = span.begin_ns - 1};
        span.begin_ns = PC_MAX(span.begin_ns, hull.begin_ns);
        span.last_ns = PC_MIN(span.last_ns, hull.last_ns);
    }
    return span;
}
