// Makes samples of a speedscope file. A profile is a thread, and its unit decides the event.
//
// A row of a sampled profile is one sample. In an evented profile, the time between two events is one sample
// of the frames that are open in between.
#include "core/base/text.h"
#include "core/model/by_name.h"
#include "core/model/names.h"
#include "formats/json_profile/stack_tree.h"
#include "formats/speedscope/content.h"
#include "formats/speedscope/speedscope.h"
#include "formats/text/lines.h"
#include "formats/text/names.h"

#include <inttypes.h>

#define TOLERATED_ERROR 0.01
#define LARGEST_SCALED_TOTAL 1e15 // Leaves room for a merge, and for a viewer's doubles.

struct reader {
    struct pc_json_document document;
    struct pc_speedscope_content content;
    struct pc_stack_tree tree;
    struct pc_json_samples samples;
    struct pc_text_functions functions;
    uint32_t *frames;      // The profile's, beside the file's; 0 until one is needed.
    uint64_t count_factor; // By which weights without a unit are multiplied.
};

/* ---- Frames ---- */

/** In our own files, "file" is the module wherever there is one. In others it is a source file. */
static uint32_t make_frame(struct reader *r, const struct pc_speedscope_frame *from) {
    struct pc_profile *profile = r->document.profile;
    struct pc_frame frame = {.line = from->line, .column = from->column};
    frame.mapping = pc_made_up_mapping(profile, from->file, false);
    frame.flags = profile->mappings.at[frame.mapping].flags & PC_MAPPING_KERNEL ? PC_FRAME_KERNEL : 0;
    const struct pc_bytes file = pc_profile_text(profile, from->file);
    if (from->name && !r->content.is_own)
        frame.function = pc_text_function_in(&r->functions, from->name, file);
    else if (from->name && !pc_own_name_is_stand_in(pc_profile_text(profile, from->name), file))
        frame.function = pc_text_function(&r->functions, from->name);
    return pc_profile_frame(profile, &frame);
}

static bool describe_node(struct pc_stack_tree *tree, size_t id, bool is_leaf, struct pc_tree_node *out) {
    struct reader *r = PC_OUTER(tree, struct reader, tree);
    const struct pc_speedscope_node node = r->content.nodes.at[id];
    if (id == 0)
        return true;
    if ((uint64_t)node.frame >= r->content.frames.count || !r->content.frames.at[node.frame].is_sound)
        return false;
    const struct pc_speedscope_frame *frame = &r->content.frames.at[node.frame];
    if (r->content.is_own && is_leaf && !node.caller &&
        pc_own_name_is_no_stack(pc_profile_text(r->document.profile, frame->name)))
        return true;
    if (!r->frames[node.frame])
        r->frames[node.frame] = make_frame(r, frame);
    out->caller = node.caller;
    out->frame = r->frames[node.frame];
    return true;
}

/* ---- Rows ---- */

static const struct pc_speedscope_rows *rows_of(const struct pc_speedscope_profile *profile) {
    return profile->is_evented ? &profile->events : &profile->samples;
}

static size_t row_count(const struct pc_speedscope_profile *profile) {
    const size_t count = PC_MIN(rows_of(profile)->nodes.count, rows_of(profile)->values.count);
    return profile->is_evented && count ? count - 1 : count;
}

/** An event's time is rounded before it is subtracted, so that no error adds up. Only weights that are no
 *  time keep their fractions, unless --raw is given. */
static struct pc_decimal weight_of(const struct reader *r, const struct pc_speedscope_profile *profile,
                                   size_t row, uint64_t factor, bool is_time) {
    const struct pc_decimal *values = rows_of(profile)->values.at;
    const struct pc_decimal value = pc_decimal_times(values[row], factor);
    if (!profile->is_evented)
        return value;
    const struct pc_decimal next = pc_decimal_times(values[row + 1], factor);
    return is_time || r->document.feed->job->plan.exact_names
               ? pc_decimal_minus(pc_decimal_rounded(next), pc_decimal_rounded(value))
               : pc_decimal_minus(next, value);
}

/* ---- Weights without a unit ---- */

/** The factor of an earlier input in a merge, or 0. Weights can only be added up if they share it. */
static uint64_t earlier_count_factor(const struct pc_profile *profile) {
    for (uint32_t id = 1; id < profile->events.count; id++) {
        const struct pc_bytes unit = pc_profile_text(profile, profile->events.at[id].unit);
        uint64_t factor = 0;
        if (!pc_bytes_is(pc_profile_text(profile, profile->events.at[id].name), "count"))
            continue;
        if (pc_bytes_is(unit, "count"))
            return 1;
        if (pc_bytes_starts(unit, "1/") && pc_text_number(pc_bytes_after(unit, 2), 10, &factor))
            return factor;
    }
    return 0;
}

/** 1 if rounding does little harm. Else a power of a thousand that makes the weights whole, as the reader of
 *  folded stacks does. The event's unit, such as "1/1000", then says so. */
static uint64_t needed_count_factor(const struct reader *r) {
    double total = 0, error = 0;
    uint32_t factor = 1;
    for (size_t i = 0; i < r->content.profiles.count; i++) {
        const struct pc_speedscope_profile *profile = &r->content.profiles.at[i];
        for (size_t row = 0; profile->unit && !strcmp(profile->unit, "none") && row < row_count(profile);
             row++) {
            const struct pc_decimal weight = weight_of(r, profile, row, 1, false);
            if (!weight.is_valid || weight.whole < 0)
                continue;
            total += (double)weight.whole + (double)weight.billionths / PC_BILLION;
            error += (double)PC_MIN(weight.billionths, PC_BILLION - weight.billionths) / PC_BILLION;
            while (weight.billionths % (PC_BILLION / factor) != 0)
                factor *= 1000;
        }
    }
    while (factor > 1 && total * factor > LARGEST_SCALED_TOTAL)
        factor /= 1000;
    return error > total * TOLERATED_ERROR ? factor : 1;
}

static uint32_t count_event(struct reader *r) {
    struct pc_job *job = r->document.feed->job;
    if (!r->count_factor) {
        r->count_factor = job->plan.exact_names ? 1 : earlier_count_factor(job->profile);
        r->count_factor = r->count_factor ? r->count_factor : needed_count_factor(r);
        if (r->count_factor > 1)
            pc_report_note(job->report, PC_NOTE_WARNING, "weights-scaled", 0,
                           "the weights have fractions, so all were multiplied by %" PRIu64, r->count_factor);
    }
    return pc_json_event(
        job->profile, "count",
        r->count_factor == 1 ? "count" : pc_arena_printf(&r->document.arena, "1/%" PRIu64, r->count_factor));
}

/* ---- Profiles ---- */

static void damage(struct reader *r, const struct pc_speedscope_profile *profile, const char *what) {
    pc_json_damage(&r->document, profile->offset, what);
}

static void add_sample(struct reader *r, const struct pc_speedscope_profile *profile, size_t row,
                       struct pc_sample sample, struct pc_decimal period, int64_t time_ns) {
    const struct pc_speedscope_rows *rows = rows_of(profile);
    if (!rows->values.at[row].is_valid || !rows->values.at[row + profile->is_evented].is_valid)
        damage(r, profile, "a weight or time is no number of up to 63 bits");
    else if (period.is_valid && period.whole < 0)
        damage(r, profile, "a weight is negative, or a time is before the one before it");
    else if (!pc_stack_tree_stack(&r->tree, rows->nodes.at[row], &sample.stack))
        damage(r, profile, "a stack has a frame that is missing");
    else
        pc_json_samples_add(&r->samples, sample, period, time_ns);
}

static void add_profile(struct reader *r, const struct pc_speedscope_profile *profile) {
    const struct pc_unit unit = pc_unit_of(pc_bytes_str(profile->unit));
    const bool is_time = unit.dimension == PC_UNIT_TIME;
    const struct pc_speedscope_rows *rows = rows_of(profile);
    struct pc_sample sample = {.count = 1};
    sample.event = unit.base
                       ? pc_json_event(r->document.profile, is_time ? PC_WALL_CLOCK : "space", unit.base)
                       : count_event(r);
    sample.thread = pc_feed_thread(
        r->document.feed, (struct pc_thread){.pid = PC_NO_ID, .tid = PC_NO_ID, .name = profile->name});
    const uint64_t factor = unit.base ? unit.scale : r->count_factor;
    for (size_t row = 0; row < row_count(profile) && pc_ok(r->document.ctx); row++) {
        struct pc_decimal weight = weight_of(r, profile, row, factor, is_time);
        weight = is_time && r->document.feed->job->plan.exact_names ? pc_decimal_rounded(weight) : weight;
        if (weight.is_valid && weight.whole >= 0 && (pc_decimal_is_zero(weight) || rows->nodes.at[row] == 0))
            continue;
        const struct pc_decimal at = pc_decimal_rounded(pc_decimal_times(rows->values.at[row], factor));
        add_sample(r, profile, row, sample, weight,
                   profile->is_evented && is_time && at.is_valid ? at.whole : PC_JSON_NONE);
    }
}

static bool parse_id(struct pc_bytes text, int32_t *out) {
    uint64_t id = 0;
    if (!pc_text_number(text, 10, &id) || id > INT32_MAX)
        return false;
    *out = (int32_t)id;
    return true;
}

/** Version 1.0.0 has only the profile's name, "comm pid/tid, event", and no counts. */
static struct pc_own_track track_by_name(struct pc_profile *profile, uint32_t name, const char *file_unit) {
    struct pc_own_track track = {.thread = {.pid = PC_NO_ID, .tid = PC_NO_ID}};
    struct pc_bytes label = pc_profile_text(profile, name);
    const size_t comma = pc_find_last(label, ", ");
    const char *unit = pc_unit_of(pc_bytes_str(file_unit)).base;
    track.event.unit = pc_profile_string(profile, pc_bytes_str(unit ? file_unit : "count"));
    if (comma != SIZE_MAX)
        track.event.name = pc_profile_string(profile, pc_bytes_after(label, comma + strlen(", ")));
    label = pc_bytes_first(label, comma);

    const size_t space = pc_find_last(label, " ");
    struct pc_bytes tid = space == SIZE_MAX ? label : pc_bytes_after(label, space + 1);
    const struct pc_bytes pid = pc_text_contains(tid, "/") ? pc_text_split(&tid, '/') : pc_bytes_of("", 0);
    if (parse_id(tid, &track.thread.tid)) {
        parse_id(pid, &track.thread.pid);
        label.size = space == SIZE_MAX ? 0 : space;
    }
    track.thread.name = pc_bytes_is(label, "all threads") ? 0 : pc_profile_string(profile, label);
    return track;
}

static void add_own_profile(struct reader *r, const struct pc_speedscope_profile *profile) {
    const struct pc_own_track track = profile->own.is_known
                                          ? profile->own
                                          : track_by_name(r->document.profile, profile->name, profile->unit);
    struct pc_own_rows rows = pc_own_rows_of(&r->document, &track, profile->unit);
    for (size_t row = 0; row < row_count(profile) && pc_ok(r->document.ctx); row++) {
        struct pc_decimal weight = weight_of(r, profile, row, 1, false);
        if (pc_own_row(&rows, row, &weight))
            add_sample(r, profile, row, rows.sample, weight, PC_JSON_NONE);
        else
            damage(r, profile, "a sample has no count");
    }
}

static void check_and_add(struct reader *r, const struct pc_speedscope_profile *profile) {
    const bool is_known = profile->unit && (profile->is_sampled || profile->is_evented);
    if (profile->is_whole && !is_known)
        damage(r, profile, "a profile has no known type or unit");
    if (!is_known)
        return;
    // Of lists that were not cut, it is unknown where an item is missing, so no weight is sure to be its own.
    if (profile->is_whole && rows_of(profile)->nodes.count != rows_of(profile)->values.count)
        damage(r, profile, "a profile does not have one weight for each sample");
    else if (row_count(profile) > 0)
        (r->content.is_own ? add_own_profile : add_profile)(r, profile);
}

static void read_document(struct reader *r) {
    struct pc_json_document *document = &r->document;
    pc_speedscope_load(document, &r->content);
    if (pc_json_document_end(document) && !r->content.has_profiles)
        pc_fail_at(document->ctx, PC_E_FORMAT, 0, "this JSON is not speedscope's: it has no \"profiles\"");
    pc_text_functions_init(&r->functions, document->feed->job, &document->arena);
    pc_json_samples_init(&r->samples, document);
    r->samples.may_have_copies = r->content.is_own;
    pc_stack_tree_init(&r->tree, document, describe_node);
    pc_stack_tree_reset(&r->tree, r->content.nodes.count);
    r->frames = pc_arena_array(&document->arena, r->content.frames.count, sizeof *r->frames);
    for (size_t i = 0; i < r->content.profiles.count && pc_poll(document->ctx); i++)
        check_and_add(r, &r->content.profiles.at[i]);
    pc_json_samples_feed(&r->samples);
}

void pc_speedscope_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {0};
    if (pc_json_document_init(&r.document, feed, source, "a speedscope file"))
        read_document(&r);
    pc_json_document_deinit(&r.document);
}
