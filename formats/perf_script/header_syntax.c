// Parses the first line of a sample: `comm [pid/]tid [cpu] time: period event: rest`.
//
// The comm, which is the thread's name, can hold anything, even "pool-1/2 [003]". So the line is never parsed
// from the left. The time is found first, or else the event, and the other fields are taken outwards from
// there.
#include "formats/perf_script/syntax.h"

#include "core/base/text.h"
#include "formats/perf_script/token.h"

enum { PERIOD_SPAN = 11, MICROSECOND_DIGITS = 6, NANOSECOND_DIGITS = 9 };
#define NS_PER_SECOND UINT64_C(1000000000)

static bool ends_in(struct pc_bytes text, uint8_t byte) {
    return text.size > 0 && text.data[text.size - 1] == byte;
}

static bool consists_of(struct pc_bytes text, const char *alphabet) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == 0 || !strchr(alphabet, text.data[i]))
            return false;
    return text.size > 0;
}

static bool has_letter(struct pc_bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if ((text.data[i] | 0x20) >= 'a' && (text.data[i] | 0x20) <= 'z')
            return true;
    return false;
}

/** perf prints an unknown id as -1, an unknown CPU as -01, and simpleperf either as 4294967295. */
static bool parse_id(struct pc_bytes text, int32_t *out) {
    uint64_t number = UINT32_MAX;
    if (!pc_bytes_is(text, "-1") && !pc_bytes_is(text, "-01") && !pc_text_number(text, 10, &number))
        return false;
    *out = number > INT32_MAX ? PC_NO_ID : (int32_t)number;
    return number <= UINT32_MAX;
}

/** "tid" or "pid/tid". */
static bool parse_ids(struct pc_token token, struct pc_script_header *out) {
    struct pc_bytes second = pc_token_text(token);
    struct pc_bytes first = pc_text_split(&second, '/');
    int32_t pid = PC_NO_ID;
    int32_t tid;
    bool both = first.size < token.end - token.start;
    if (both ? !parse_id(first, &pid) || !parse_id(second, &tid) : !parse_id(first, &tid))
        return false;
    out->pid = pid;
    out->tid = tid;
    return true;
}

static bool parse_cpu(struct pc_token token, struct pc_script_header *out) {
    struct pc_bytes text = pc_token_text(token);
    return text.size > 2 && text.data[0] == '[' && ends_in(text, ']') &&
           parse_id(pc_bytes_of(text.data + 1, text.size - 2), &out->cpu);
}

static bool is_cpu(struct pc_token token) {
    struct pc_script_header unused;
    return parse_cpu(token, &unused);
}

static bool follows_ids_or_cpu(struct pc_token token) {
    struct pc_script_header unused;
    struct pc_token before = pc_token_previous(token);
    return parse_ids(before, &unused) || is_cpu(before);
}

static bool parse_time(struct pc_token token, struct pc_script_header *out) {
    struct pc_bytes digits = pc_token_text(token);
    if (!ends_in(digits, ':'))
        return false;
    digits.size--;
    uint64_t seconds;
    uint64_t fraction;
    if (!pc_text_number(pc_text_split(&digits, '.'), 10, &seconds) || seconds > UINT64_MAX / NS_PER_SECOND ||
        digits.size > NANOSECOND_DIGITS || !pc_text_number(digits, 10, &fraction))
        return false;
    // Old versions of simpleperf's report_sample.py print microseconds without leading zeros.
    if (digits.size < MICROSECOND_DIGITS && !is_cpu(pc_token_previous(token)))
        return false;
    for (size_t i = PC_MAX(digits.size, (size_t)MICROSECOND_DIGITS); i < NANOSECOND_DIGITS; i++)
        fraction *= 10;
    out->time_ns = seconds * NS_PER_SECOND + fraction;
    out->has_time = true;
    return true;
}

static bool is_side_band(struct pc_token token) {
    return pc_bytes_starts(pc_token_text(token), "PERF_RECORD_");
}

/** Sets the event and the rest. Old perf names a raw event with two tokens: "raw 0x1a8:". */
static bool parse_event(struct pc_token first, struct pc_script_header *out) {
    struct pc_token last = pc_bytes_is(pc_token_text(first), "raw") ? pc_token_next(first) : first;
    if (!ends_in(pc_token_text(last), ':') || !has_letter(pc_token_text(last)))
        return false;
    out->event = pc_bytes_of(first.line.data + first.start, last.end - 1 - first.start);
    out->rest = pc_bytes_after(first.line, last.end);
    return true;
}

/** Takes the CPU, the ids and the comm from the left of `token`. */
static void parse_thread(struct pc_token token, struct pc_script_header *out) {
    if (parse_cpu(pc_token_previous(token), out))
        token = pc_token_previous(token);
    if (parse_ids(pc_token_previous(token), out))
        token = pc_token_previous(token);
    out->comm = pc_text_trim(pc_bytes_of(token.line.data, token.start));
}

/** Steps left over what `-F +tod` and `-F +misc` print before the time. */
static struct pc_token skip_extras(struct pc_token time) {
    struct pc_token clock = pc_token_previous(time);
    struct pc_token token = time;
    if (pc_text_contains(pc_token_text(clock), ":") && consists_of(pc_token_text(clock), "0123456789:.")) {
        struct pc_token date = pc_token_previous(clock);
        if (date.end - date.start == strlen("2024-05-01") && consists_of(pc_token_text(date), "0123456789-"))
            token = date;
    }
    struct pc_token misc = pc_token_previous(token);
    return consists_of(pc_token_text(misc), "KUHGgMESp") && follows_ids_or_cpu(misc) ? misc : token;
}

static void parse_around_time(struct pc_token time, struct pc_script_header *out) {
    parse_thread(skip_extras(time), out);
    out->rest = pc_bytes_after(time.line, time.end);
    struct pc_token token = pc_token_next(time);
    // An address of decimal digits is wider than a period, and no event follows it.
    out->has_period = pc_text_number(pc_token_text(token), 10, &out->period) &&
                      (pc_token_span(token) < PC_ADDRESS_SPAN || parse_event(pc_token_next(token), out));
    if (out->has_period) {
        out->rest = pc_bytes_after(time.line, token.end);
        token = pc_token_next(token);
    }
    out->is_side_band = is_side_band(token);
    if (!out->is_side_band)
        parse_event(token, out);
}

static bool parse_without_time(struct pc_bytes line, struct pc_script_header *out) {
    struct pc_token token = pc_token_next(pc_token_next(pc_token_first(line)));
    while (pc_token_exists(token) &&
           !(follows_ids_or_cpu(token) && (is_side_band(token) || parse_event(token, out))))
        token = pc_token_next(token);
    if (!pc_token_exists(token))
        return false;
    out->is_side_band = is_side_band(token);
    if (out->is_side_band)
        out->rest = pc_bytes_after(line, token.start);
    // Only the width tells "FS Broker 5858 21836 cpu-clock:" from "demo 21836    1001001 cpu-clock:".
    struct pc_token period = pc_token_previous(token);
    out->has_period = pc_token_span(period) >= PERIOD_SPAN && follows_ids_or_cpu(period) &&
                      pc_text_number(pc_token_text(period), 10, &out->period);
    parse_thread(out->has_period ? period : token, out);
    return true;
}

bool pc_script_parse_header(struct pc_bytes line, struct pc_script_header *out) {
    if (line.size == 0 || line.data[0] == '\t')
        return false;
    *out = (struct pc_script_header){.pid = PC_NO_ID, .tid = PC_NO_ID, .cpu = PC_NO_ID};
    for (struct pc_token token = pc_token_first(line); pc_token_exists(token); token = pc_token_next(token)) {
        if (parse_time(token, out)) {
            parse_around_time(token, out);
            return true;
        }
    }
    return parse_without_time(line, out);
}

bool pc_script_is_event_name(struct pc_bytes name) {
    return has_letter(name) && !is_side_band(pc_token_first(name));
}

bool pc_script_is_ignored(struct pc_bytes line) {
    // Under "tracing data:", report_sample.py prints a tracepoint's fields: "\t\tfd : 3".
    return pc_bytes_starts(line, "PERF_RECORD_") || pc_bytes_starts(line, "\t\t") ||
           pc_bytes_is(pc_text_trim(line), "tracing data:");
}
