// Gathers the samples, and hands them on once the names and the memory map that follow them have been read.
#include "formats/pprof_text/pprof_text.h"

#include "core/base/text.h"
#include "formats/pprof_text/frames.h"
#include "formats/pprof_text/kinds.h"
#include "formats/text/probe.h"

enum section { IN_PREAMBLE, IN_SAMPLES, IN_OTHER_SECTION, IN_MEMORY_MAP };

struct record {
    struct pc_text_values values;
    size_t first, depth; // In `addresses`.
};

struct reader {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_lines lines;
    struct pc_text_frames frames;
    struct pc_text_profile kind;
    enum section section;
    PC_VEC(struct record) records;
    pc_u64_vec addresses;
    uint64_t total;          // Of the samples' first values.
    size_t shortest_address; // In digits, of the lines before this one; 0 before the first.
    bool in_thread;          // The last record is a thread whose block has not ended.
    bool skipped_leaf;       // Its leaf was there twice.
    bool knows_last_thread;  // No hole lies between the last record and this line.
};

/** A title or a warning may stand before the first line, but not more. */
enum { MOST_LINES_BEFORE = 5 };

static bool is_comment(struct pc_bytes line) {
    return pc_bytes_starts(pc_text_trim(line), "#");
}

enum pc_match pc_pprof_text_probe(struct pc_bytes head) {
    struct pc_probe_lines lines;
    pc_probe_lines_init(&lines, head);
    struct pc_text_profile profile;
    for (struct pc_bytes line; lines.count <= MOST_LINES_BEFORE && pc_probe_lines_next(&lines, &line);)
        if (pc_text_profile_init(&profile, line))
            return PC_MATCH_LIKELY;
    return PC_MATCH_NO;
}

/* ---- Samples ---- */

/** Only the leaf of a thread was running. Any other address is a return address, and pprof takes 1 off it. */
static void add_address(struct reader *r, uint64_t address) {
    struct record *record = &r->records.at[r->records.count - 1];
    bool is_thread = r->kind.kind == PC_TEXT_THREADS;
    // The signal handler that takes a thread's stack reports the leaf once more, as its own caller.
    if (is_thread && record->depth == 1 && r->addresses.at[record->first] == address && !r->skipped_leaf) {
        r->skipped_leaf = true;
        return;
    }
    if (pc_within_limit(r->arena.ctx, PC_LIMIT_STACK_DEPTH, record->depth + 1, r->lines.reader.offset) &&
        PC_VEC_PUSH(&r->arena, &r->addresses, is_thread && record->depth == 0 ? address : address - 1))
        record->depth++;
}

static bool begin_record(struct reader *r, struct pc_text_values values) {
    r->skipped_leaf = false;
    return PC_VEC_PUSH(&r->arena, &r->records,
                       (struct record){.values = values, .first = r->addresses.count});
}

/** Whether all words are addresses. In a last line without its end, the last must not be unusually short. */
static bool check_addresses(struct reader *r, struct pc_bytes text) {
    size_t shortest = r->shortest_address;
    if (text.size == 0)
        return r->lines.reader.has_end;
    while (text.size > 0) {
        uint64_t address;
        struct pc_bytes word = pc_take_word(&text);
        if (!pc_parse_address(word, &address) ||
            (text.size == 0 && !r->lines.reader.has_end && word.size < shortest))
            return false;
        shortest = shortest ? PC_MIN(shortest, word.size) : word.size;
    }
    r->shortest_address = shortest;
    return true;
}

static bool read_sample(struct reader *r, struct pc_bytes line) {
    struct pc_text_values values;
    if (!pc_text_contains(line, "@") ||
        !pc_text_profile_parse_values(&r->kind, pc_text_split(&line, '@'), &values) ||
        !check_addresses(r, line))
        return false;
    // Go follows each sample with its comments, and a profile of counts says when the last one has come.
    r->total = pc_saturating_add(r->total, (uint64_t)values.at[0]);
    bool expects_comments = r->frames.symbols.count > 0 || (r->kind.is_from_go && r->records.count == 0);
    if (!r->lines.reader.has_end && (expects_comments || r->total < r->kind.total))
        return false;
    if (values.too_large)
        pc_fail_at(r->arena.ctx, PC_E_UNSUPPORTED, r->lines.reader.offset, "a value does not fit in 63 bits");
    if (begin_record(r, values))
        for (uint64_t address; pc_parse_address(pc_take_word(&line), &address);)
            add_address(r, address);
    return true;
}

/** A thread without addresses has the stack of the one before it: "-- same as previous thread --". */
static void end_thread(struct reader *r) {
    if (r->in_thread && r->records.at[r->records.count - 1].depth == 0) {
        r->records.count--;
        if (r->knows_last_thread)
            r->records.at[r->records.count - 1].values.at[0]++;
    } else if (r->in_thread) {
        r->knows_last_thread = true;
    }
    r->in_thread = false;
}

static void give_up_thread(struct reader *r) {
    r->records.count -= r->in_thread;
    r->in_thread = r->knows_last_thread = false;
}

/** A thread's lines have addresses among other words: "PC: 0x4012ab: main", or "0x4012ab 0x401000". */
static bool read_thread_line(struct reader *r, struct pc_bytes line) {
    if (pc_text_profile_is_thread(line)) {
        end_thread(r);
        r->in_thread = begin_record(r, (struct pc_text_values){.at = {1}});
        return true;
    }
    while (r->in_thread && line.size > 0) {
        uint64_t address;
        struct pc_bytes word = pc_take_word(&line);
        if (line.size == 0 && !r->lines.reader.has_end && word.size < r->shortest_address &&
            word.data[0] == '0')
            return false;
        if (pc_parse_address(pc_bytes_first(word, word.size - pc_bytes_ends(word, ":")), &address)) {
            add_address(r, address);
            r->shortest_address = word.size - pc_bytes_ends(word, ":");
        }
    }
    return true;
}

/* ---- Lines ---- */

static void read_first_line(struct reader *r, struct pc_bytes line) {
    if (!pc_text_profile_init(&r->kind, line)) {
        pc_lines_skip(&r->lines);
        return;
    }
    r->section = IN_SAMPLES;
    if (r->kind.kind == PC_TEXT_COUNTS) // The name is in the line, which does not last.
        r->kind.period_type.name = r->kind.types[0].name =
            pc_profile_text(r->profile, pc_profile_string(r->profile, r->kind.types[0].name));
    if (r->kind.kind == PC_TEXT_THREADS)
        read_thread_line(r, line);
}

/** False if the line fits no rule. */
static bool read_line(struct reader *r, struct pc_bytes line) {
    if (is_comment(line)) {
        bool is_symbol = pc_bytes_starts(pc_text_trim(pc_bytes_after(line, 1)), "0x");
        return !is_symbol || pc_text_frames_add_symbol(&r->frames, line);
    }
    if (r->section == IN_PREAMBLE) {
        read_first_line(r, line);
    } else if (pc_bytes_is(line, "--- Memory map: ---") || pc_bytes_is(line, "MAPPED_LIBRARIES:")) {
        end_thread(r);
        r->section = IN_MEMORY_MAP;
    } else if (r->section == IN_MEMORY_MAP) {
        return pc_text_frames_add_mapping(&r->frames, line) || pc_text_contains(line, "=");
    } else if (pc_bytes_starts(line, "---") && !pc_text_profile_is_thread(line)) {
        end_thread(r);
        r->section = IN_OTHER_SECTION;
        return pc_bytes_starts(line, "---- no stack trace for");
    } else if (r->section == IN_SAMPLES && r->kind.kind == PC_TEXT_THREADS) {
        return read_thread_line(r, line);
    } else if (r->section == IN_SAMPLES) {
        return read_sample(r, line) ||
               (r->records.count == 0 && pc_text_profile_parse_setting(&r->kind, line));
    } else {
        return r->kind.kind == PC_TEXT_THREADS; // The ids of the threads that have no stack.
    }
    return true;
}

static void read_lines(struct reader *r) {
    for (struct pc_bytes line; pc_line_reader_next(&r->lines.reader, &line) && !r->kind.is_java;) {
        if (pc_lines_is_hole(&r->lines, line)) {
            give_up_thread(r);
            // Without its settings, the delays of a contention profile would be in the wrong unit.
            if (r->kind.kind == PC_TEXT_CONTENTION && r->records.count == 0 && !r->kind.cycles_per_second)
                return;
        } else if (line.size == 0 || read_line(r, pc_text_trim(line))) {
            continue;
        } else if (r->lines.reader.has_end) {
            pc_lines_skip(&r->lines);
        } else {
            pc_lines_damage(&r->lines, "the last line is cut short");
            give_up_thread(r);
        }
    }
    if (r->lines.reader.source->wrapper_damage)
        give_up_thread(r);
    end_thread(r);
}

/* ---- Handing on ---- */

static uint32_t string_of(struct reader *r, const char *text) {
    return pc_profile_string(r->profile, pc_bytes_str(text));
}

static uint32_t event_of(struct reader *r, struct pc_text_type type, bool is_column) {
    struct pc_event_type event = {.name = pc_profile_string(r->profile, type.name), .is_column = is_column};
    event.unit = string_of(r, type.unit);
    return pc_profile_event(r->profile, &event);
}

static void add_events(struct reader *r, uint32_t events[static PC_TEXT_MOST_TYPES]) {
    struct pc_profile *profile = r->profile;
    const struct pc_text_profile *kind = &r->kind;
    for (size_t i = 0; i < kind->type_count; i++)
        events[i] = event_of(r, kind->types[i], true);
    if (!profile->main_event) // As in pprof, the last.
        profile->main_event = events[kind->type_count - 1];
    if (!profile->period_event) {
        // A heap's period is of "space", which need not be a sample type. Only pprof cares for that name.
        bool is_last = kind->kind == PC_TEXT_HEAP && !r->feed->job->plan.keeps_pprof_fields;
        profile->period_event =
            is_last ? events[kind->type_count - 1] : event_of(r, kind->period_type, false);
        profile->period = (int64_t)PC_MIN(kind->period, INT64_MAX);
    }
    pc_job_input(r->feed->job)->metadata.duration_ns = kind->duration_ns;
}

/** Every stack of a Go heap profile ends in the runtime's allocator, whose frames Go does not even name.
 * pprof drops them too. Returns how many there are, but 0 if they are the whole stack. */
static size_t allocator_depth(const struct reader *r, const struct record *record) {
    const struct pc_plan *plan = &r->feed->job->plan;
    for (size_t i = 0; r->kind.kind == PC_TEXT_HEAP && plan->viewer_defaults && i < record->depth; i++) {
        struct pc_bytes name = pc_text_frames_comment_name(&r->frames, r->addresses.at[record->first + i]);
        if (name.size > 0 && !pc_bytes_starts(name, "runtime."))
            return i;
    }
    return 0;
}

static void feed_records(struct reader *r) {
    uint32_t events[PC_TEXT_MOST_TYPES] = {0};
    add_events(r, events);
    struct pc_sample sample = {.count = 1, .cpu = PC_NO_ID};
    sample.thread = pc_feed_thread(r->feed, (struct pc_thread){.pid = PC_NO_ID, .tid = PC_NO_ID});
    pc_u32_vec frames = {0};
    for (size_t i = 0; i < r->records.count && pc_poll(r->arena.ctx); i++) {
        const struct record *record = &r->records.at[i];
        frames.count = 0;
        for (size_t k = allocator_depth(r, record); k < record->depth; k++)
            PC_VEC_PUSH(&r->arena, &frames, pc_text_frame_at(&r->frames, r->addresses.at[record->first + k]));
        if (!pc_ok(r->arena.ctx))
            return;
        sample.stack = pc_feed_stack(r->feed, frames.at, frames.count);
        struct pc_label size = {.number = record->values.block_bytes};
        size.key = size.number ? string_of(r, "bytes") : 0;
        sample.labels = pc_profile_label(r->profile, size);
        for (size_t k = 0; k < r->kind.type_count; k++) {
            sample.event = events[k];
            sample.period = record->values.at[k];
            if (sample.period != 0)
                pc_feed_sample(r->feed, &sample, NULL);
        }
    }
    if (r->total < r->kind.total && !r->lines.damaged && !r->lines.reader.source->wrapper_damage)
        pc_lines_damage(&r->lines, "the samples add up to less than the total in the first line");
}

void pc_pprof_text_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {.feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}};
    pc_lines_init(&r.lines, feed->job, source);
    pc_text_frames_init(&r.frames, feed, &r.arena);
    read_lines(&r);
    if (r.kind.is_java)
        pc_fail_at(r.arena.ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                   "this is a Java contention profile; convert it with `pprof -proto` first");
    if (r.section != IN_PREAMBLE && pc_ok(r.arena.ctx))
        feed_records(&r);
    pc_lines_finish(&r.lines, r.section != IN_PREAMBLE,
                    "it should begin with a line such as `goroutine profile: total 7`");
    pc_arena_release(&r.arena);
}
