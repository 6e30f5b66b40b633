#include "formats/pprof_text/kinds.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

#include <math.h>

/** Whether `text` is `shape`, in which "#" stands for a number. Blanks may stand around any part. */
static bool parse_shape(struct pc_bytes text, const char *shape, uint64_t *numbers) {
    for (; *shape; shape++) {
        text = pc_text_trim(text);
        size_t size = 0;
        while (*shape == '#' && size < text.size && pc_is_digit(text.data[size]))
            size++;
        if (*shape == '#' ? !pc_text_number(pc_bytes_first(text, size), 10, numbers++)
                          : text.size == 0 || text.data[size++] != (uint8_t)*shape)
            return false;
        text = pc_bytes_after(text, size);
    }
    return pc_text_trim(text).size == 0;
}

enum { IN_USE_BLOCKS, IN_USE_BYTES, ALL_BLOCKS, ALL_BYTES, HEAP_NUMBERS };
#define HEAP_SHAPE "#:#[#:#]"

static void add_type(struct pc_text_profile *profile, const char *name, const char *unit) {
    profile->types[profile->type_count++] = (struct pc_text_type){.name = pc_bytes_str(name), .unit = unit};
}

static bool init_heap(struct pc_text_profile *profile, struct pc_bytes text) {
    uint64_t totals[HEAP_NUMBERS];
    if (!parse_shape(pc_text_split(&text, '@'), HEAP_SHAPE, totals))
        return false;
    struct pc_bytes sampling = pc_text_trim(pc_text_split(&text, '/'));
    profile->is_from_go = pc_bytes_is(sampling, "heap");
    profile->is_sampled =
        profile->is_from_go || pc_bytes_is(sampling, "heap_v2") || pc_bytes_is(sampling, "heapz_v2");
    bool has_allocations = profile->is_sampled || pc_bytes_is(sampling, "heapprofile");
    if (!has_allocations && !pc_bytes_starts(sampling, "growth") &&
        !pc_bytes_starts(sampling, "fragmentation"))
        return false;
    if (profile->is_sampled && !pc_text_number(text, 10, &profile->period))
        profile->period = 0;
    // Go prints twice its rate (writeHeapInternal in runtime/pprof/pprof.go).
    profile->period /= profile->is_from_go ? 2 : 1;

    profile->kind = PC_TEXT_HEAP;
    profile->period_type = (struct pc_text_type){.name = pc_bytes_str("space"), .unit = "bytes"};
    has_allocations &= (totals[ALL_BLOCKS] && totals[ALL_BLOCKS] != totals[IN_USE_BLOCKS]) ||
                       (totals[ALL_BYTES] && totals[ALL_BYTES] != totals[IN_USE_BYTES]);
    if (has_allocations) {
        add_type(profile, "alloc_objects", "count");
        add_type(profile, "alloc_space", "bytes");
    }
    add_type(profile, has_allocations ? "inuse_objects" : "objects", "count");
    add_type(profile, has_allocations ? "inuse_space" : "space", "bytes");
    return true;
}

bool pc_text_profile_is_thread(struct pc_bytes line) {
    return pc_bytes_starts(line, "--- Thread ") && pc_bytes_ends(line, " stack: ---");
}

bool pc_text_profile_init(struct pc_text_profile *profile, struct pc_bytes line) {
    static const char heap[] = "heap profile:", counts[] = " profile: total ";
    *profile = (struct pc_text_profile){.period = 1};
    line = pc_text_trim(line);
    if (pc_bytes_starts(line, heap))
        return init_heap(profile, pc_bytes_after(line, strlen(heap)));
    if (pc_bytes_starts(line, "--- contentionz ") || pc_bytes_is(line, "--- mutex:") ||
        pc_bytes_is(line, "--- contention:")) {
        profile->kind = PC_TEXT_CONTENTION;
        profile->is_from_go = pc_bytes_ends(line, ":");
        add_type(profile, "contentions", "count");
        add_type(profile, "delay", "nanoseconds");
    } else if (pc_bytes_starts(line, "--- threadz ") || pc_text_profile_is_thread(line)) {
        profile->kind = PC_TEXT_THREADS;
        add_type(profile, "thread", "count");
    } else {
        profile->kind = PC_TEXT_COUNTS;
        profile->types[profile->type_count++] =
            (struct pc_text_type){.name = pc_take_word(&line), .unit = "count"};
        if (!pc_bytes_starts(line, counts) ||
            !pc_text_number(pc_bytes_after(line, strlen(counts)), 10, &profile->total))
            return false;
    }
    profile->period_type = profile->types[0];
    return true;
}

bool pc_text_profile_parse_setting(struct pc_text_profile *profile, struct pc_bytes line) {
    if (profile->kind != PC_TEXT_CONTENTION)
        return false;
    struct pc_bytes key = pc_text_trim(pc_text_split(&line, '='));
    if (pc_bytes_is(key, "format") || pc_bytes_is(key, "resolution"))
        return profile->is_java = true;
    uint64_t number;
    if (!pc_text_number(pc_text_trim(line), 10, &number))
        return false;
    if (pc_bytes_is(key, "cycles/second"))
        profile->cycles_per_second = number;
    else if (pc_bytes_is(key, "sampling period"))
        profile->period = number;
    else if (pc_bytes_is(key, "ms since reset"))
        profile->duration_ns = number <= INT64_MAX / 1000000 ? number * 1000000 : 0;
    else
        return pc_bytes_is(key, "discarded samples");
    return true;
}

static int64_t whole(uint64_t number, struct pc_text_values *values) {
    values->too_large |= number > INT64_MAX;
    return values->too_large ? 0 : (int64_t)number;
}

static int64_t rounded_down(double number, struct pc_text_values *values) {
    values->too_large |= !(number < 0x1p63);
    return values->too_large ? 0 : (int64_t)number;
}

/** A block of S bytes is sampled with a probability of 1 - exp(-S / period), so it stands for the inverse. */
static void set_heap_values(const struct pc_text_profile *profile, uint64_t blocks, uint64_t bytes,
                            size_t column, struct pc_text_values *out) {
    out->at[column] = whole(blocks, out);
    out->at[column + 1] = whole(bytes, out);
    if (blocks == 0)
        return;
    out->block_bytes = whole(bytes / blocks, out);
    if (profile->is_sampled && bytes == 0) {
        out->at[column] = 0;
    } else if (profile->is_sampled && profile->period > 1) {
        double scale = 1 / (1 - exp(-((double)bytes / (double)blocks) / (double)profile->period));
        out->at[column] = rounded_down((double)blocks * scale, out);
        out->at[column + 1] = rounded_down((double)bytes * scale, out);
    }
}

static void set_contention_values(const struct pc_text_profile *profile, uint64_t cycles,
                                  uint64_t contentions, struct pc_text_values *out) {
    out->too_large = __builtin_mul_overflow(contentions, profile->period ? profile->period : 1, &out->at[0]);
    if (profile->period && profile->cycles_per_second)
        out->at[1] = rounded_down(
            (double)cycles * (double)profile->period / ((double)profile->cycles_per_second / 1e9), out);
    else
        out->at[1] = whole(cycles, out);
}

bool pc_text_profile_parse_values(const struct pc_text_profile *profile, struct pc_bytes text,
                                  struct pc_text_values *out) {
    static const char *const shapes[] = {
        [PC_TEXT_COUNTS] = "#", [PC_TEXT_HEAP] = HEAP_SHAPE, [PC_TEXT_CONTENTION] = "##"};
    *out = (struct pc_text_values){0};
    uint64_t numbers[HEAP_NUMBERS] = {0};
    if (profile->kind == PC_TEXT_THREADS || !parse_shape(text, shapes[profile->kind], numbers))
        return false;
    if (profile->kind == PC_TEXT_COUNTS) {
        out->at[0] = whole(numbers[0], out);
    } else if (profile->kind == PC_TEXT_CONTENTION) {
        set_contention_values(profile, numbers[0], numbers[1], out);
    } else {
        if (profile->type_count == HEAP_NUMBERS)
            set_heap_values(profile, numbers[ALL_BLOCKS], numbers[ALL_BYTES], 0, out);
        set_heap_values(profile, numbers[IN_USE_BLOCKS], numbers[IN_USE_BYTES], profile->type_count - 2, out);
    }
    return true;
}
