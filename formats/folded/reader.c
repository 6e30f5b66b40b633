#include "formats/folded/folded.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

struct reader {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    pc_u32_vec frame_by_name; // Beside the profile's strings.
    pc_u32_vec frames;
};

/** Digits, and perhaps a point and more digits, rounded half up. */
static bool parse_count(struct pc_bytes text, int64_t *out) {
    uint64_t whole;
    if (!pc_text_number(pc_text_split(&text, '.'), 10, &whole))
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    whole = pc_saturating_add(whole, text.size > 0 && text.data[0] >= '5');
    *out = (int64_t)whole;
    return whole <= INT64_MAX;
}

bool pc_folded_take_count(struct pc_bytes *line, int64_t *out) {
    size_t start = line->size;
    while (start > 0 && !pc_is_blank(line->data[start - 1]))
        start--;
    struct pc_bytes stack = pc_text_trim(pc_bytes_of(line->data, start));
    if (stack.size == 0 || !parse_count(pc_bytes_after(*line, start), out))
        return false;
    *line = stack;
    return true;
}

static enum pc_match judge_line(struct pc_bytes line, struct pc_bytes next) {
    int64_t count;
    if (pc_folded_take_count(&line, &count))
        return PC_MATCH_LIKELY;
    // One stack can be longer than all that a probe sees.
    return next.size == 0 && pc_text_contains(line, ";") ? PC_MATCH_POSSIBLE : PC_MATCH_NO;
}

enum pc_match pc_folded_probe(struct pc_bytes head) {
    return pc_lines_probe(head, judge_line);
}

static uint32_t frame_named(struct reader *r, struct pc_bytes text) {
    uint32_t name = pc_profile_string(r->profile, text);
    if (!PC_VEC_COVER(&r->arena, &r->frame_by_name, name))
        return 0;
    if (!r->frame_by_name.at[name]) {
        struct pc_frame frame = {.function =
                                     pc_profile_function(r->profile, (struct pc_function){.name = name})};
        r->frame_by_name.at[name] = pc_profile_frame(r->profile, &frame);
    }
    return r->frame_by_name.at[name];
}

static uint32_t stack_of(struct reader *r, struct pc_bytes text) {
    r->frames.count = 0;
    while (text.size > 0) {
        struct pc_bytes name = pc_text_split(&text, ';');
        if (name.size > 0 && !PC_VEC_PUSH(&r->arena, &r->frames, frame_named(r, name)))
            return 0;
    }
    uint32_t *frames = r->frames.at;
    for (size_t root = 0, leaf = r->frames.count; root + 1 < leaf; root++, leaf--) {
        uint32_t frame = frames[root];
        frames[root] = frames[leaf - 1];
        frames[leaf - 1] = frame;
    }
    return pc_ok(r->arena.ctx) ? pc_feed_stack(r->feed, frames, r->frames.count, 0) : 0;
}

static uint32_t only_event(struct pc_profile *profile) {
    struct pc_event_type event = {.name = pc_profile_string(profile, pc_bytes_str("samples"))};
    event.unit = pc_profile_string(profile, pc_bytes_str("count"));
    return pc_profile_event(profile, &event);
}

void pc_folded_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {.feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}};
    struct pc_sample sample = {.count = 1, .event = only_event(r.profile), .cpu = PC_NO_ID};
    sample.thread = pc_feed_thread(feed, (struct pc_thread){.pid = PC_NO_ID, .tid = PC_NO_ID});
    bool any_sample = false;
    struct pc_lines lines;
    pc_lines_init(&lines, feed->job, source);
    for (struct pc_bytes line; pc_line_reader_next(&lines.reader, &line);) {
        if (line.size == 0 || pc_line_is_comment(line))
            continue;
        if (!pc_folded_take_count(&line, &sample.period)) {
            pc_lines_skip(&lines);
            continue;
        }
        any_sample = true;
        if (sample.period == 0)
            continue;
        sample.stack = stack_of(&r, line);
        pc_feed_sample(feed, &sample, NULL);
    }
    pc_lines_finish(&lines, any_sample, "each line should end in a count, as in `main;parse 31`");
    pc_arena_release(&r.arena);
}
