// Reads folded stacks. A frame is nothing but a name here, so each distinct name becomes one frame.
#include "formats/folded/folded.h"

#include "core/base/text.h"
#include "formats/folded/weights.h"
#include "formats/text/lines.h"
#include "formats/text/names.h"

struct reader {
    struct pc_feed *feed;
    struct pc_profile *profile;
    struct pc_arena arena;
    struct pc_lines lines;
    struct pc_text_functions functions;
    struct pc_folded_weights weights;
    pc_u32_vec frame_by_name; // Beside the profile's strings.
    pc_u32_vec frames;
    bool any_sample;

    /* What shows whether the lines have two counts. */
    bool may_have_two_counts;
    struct pc_strings stems; // The stacks without the number at their end.
    uint64_t stem_count;
};

static uint32_t frame_named(struct reader *r, struct pc_bytes text) {
    uint32_t name = pc_profile_string(r->profile, text);
    if (!PC_VEC_COVER(&r->arena, &r->frame_by_name, name))
        return 0;
    if (!r->frame_by_name.at[name])
        r->frame_by_name.at[name] = pc_profile_frame(
            r->profile, &(struct pc_frame){.function = pc_text_function(&r->functions, name)});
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
    return pc_ok(r->arena.ctx) ? pc_feed_stack(r->feed, frames, r->frames.count) : 0;
}

/** difffolded.pl writes each stack once, with two counts: "main;parse 40 90". Names can end in numbers too,
 * as "thread 4711" does. But then some line has only one number, or two lines differ only in theirs. */
static void look_for_two_counts(struct reader *r, struct pc_bytes stack) {
    enum { ENOUGH_LINES = 10000 };
    struct pc_folded_count count;
    if (!pc_folded_take_count(&stack, &count) || pc_strings_find(&r->arena, &r->stems, stack))
        r->may_have_two_counts = false;
    else if (r->stem_count++ < ENOUGH_LINES)
        pc_strings_intern(&r->arena, &r->stems, stack);
}

static void read_line(struct reader *r, struct pc_bytes line) {
    struct pc_folded_count count;
    if (!pc_folded_take_count(&line, &count)) {
        if (!r->lines.reader.has_end && r->any_sample)
            pc_lines_damage(&r->lines, "the last line is cut short before its count");
        else
            pc_lines_skip(&r->lines);
        return;
    }
    r->any_sample = true;
    if (r->may_have_two_counts)
        look_for_two_counts(r, line);
    if (count.whole > INT64_MAX)
        pc_fail_at(r->arena.ctx, PC_E_UNSUPPORTED, r->lines.reader.offset, "a count does not fit in 63 bits");
    else if (count.whole || count.fraction)
        pc_folded_weights_add(&r->weights,
                              (struct pc_folded_line){.count = count, .stack = stack_of(r, line)});
}

void pc_folded_read(struct pc_feed *feed, struct pc_source *source) {
    struct pc_job *job = feed->job;
    // This is --raw. `info` has exact names too, but has to agree with a conversion.
    const bool takes_lines_literally = job->plan.exact_names && job->plan.keeps_stacks;
    struct reader r = {.feed = feed,
                       .profile = job->profile,
                       .arena = {.ctx = job->ctx},
                       .may_have_two_counts = !takes_lines_literally};
    pc_lines_init(&r.lines, job, source);
    pc_text_functions_init(&r.functions, job, &r.arena);
    pc_folded_weights_init(&r.weights, feed, &r.arena, takes_lines_literally);
    for (struct pc_bytes line; pc_line_reader_next(&r.lines.reader, &line);)
        if (line.size > 0 && !pc_lines_is_hole(&r.lines, line) && !pc_line_is_comment(line))
            read_line(&r, line);
    if (r.may_have_two_counts && r.stem_count > 1)
        pc_fail_at(job->ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                   "every line has two counts, as difffolded.pl writes them; give the two files that it was "
                   "made from to `perfconv diff`, or say --raw if the first number is part of a name");
    if (pc_ok(job->ctx))
        pc_folded_weights_finish(&r.weights);
    pc_lines_finish(&r.lines, r.any_sample, "each line should end in a count, as in `main;parse 31`");
    pc_arena_release(&r.arena);
}
