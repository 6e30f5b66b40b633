// Makes samples of the threads of a Firefox profile.
//
// The format has no events. A row of a thread's samples stands for `weight` samples that each last the
// profile's interval, unless the table says that its weights are milliseconds or bytes. Only our own files
// say what was measured; see formats/json_profile/own_track.h.
#include "formats/firefox/firefox.h"
#include "formats/firefox/read/frames.h"
#include "formats/firefox/read/load.h"
#include "formats/firefox/read/old_tracks.h"

enum { NS_PER_MS = 1000000 };

struct reader {
    struct pc_json_document document;
    struct pc_firefox_content content;
    struct pc_firefox_frames frames;
    struct pc_json_samples samples;
    const struct pc_firefox_process *outermost;
    uint64_t without_stack;
};

/** One thread, while its rows are gone through. */
struct track {
    const struct pc_firefox_thread *thread;
    struct pc_own_rows rows; // For a file that is not our own, only the sample and the factor are set.
    int64_t time_ns;         // Of the last row, where times are given as deltas.
    int64_t shift_ns;        // From the process's clock to that of the outermost.
};

static void damage(struct reader *r, const struct pc_firefox_thread *thread, const char *what) {
    pc_json_damage(&r->document, thread->offset, what);
}

static int64_t add_times(int64_t a, int64_t b) {
    int64_t sum = 0;
    return a <= PC_JSON_BAD || b <= PC_JSON_BAD || __builtin_add_overflow(a, b, &sum) ? PC_JSON_NONE : sum;
}

/** Must be asked for each row in turn. */
static int64_t time_of(struct track *track, size_t row) {
    const struct pc_firefox_thread *thread = track->thread;
    track->time_ns = thread->deltas_ns.count
                         ? add_times(track->time_ns, pc_json_cell(&thread->deltas_ns, (int64_t)row))
                         : pc_json_cell(&thread->times_ns, (int64_t)row);
    return track->rows.track && !track->rows.track->is_timed ? PC_JSON_NONE
                                                             : add_times(track->time_ns, track->shift_ns);
}

/** Sets the sample's count, and turns `weight` into its period. */
static bool weigh(struct track *track, size_t row, struct pc_decimal *weight) {
    if (track->rows.track)
        return pc_own_row(&track->rows, row, weight);
    const bool is_count = track->thread->weights.type == PC_WEIGHT_SAMPLES && !weight->billionths;
    track->rows.sample.count = is_count ? weight->whole : weight->whole < 0 ? -1 : 1;
    *weight = pc_decimal_times(*weight, track->rows.factor);
    return true;
}

static void add_row(struct reader *r, struct track *track, size_t row) {
    const struct pc_firefox_thread *thread = track->thread;
    const int64_t time_ns = time_of(track, row), stack = thread->stacks.at[row];
    struct pc_decimal weight =
        thread->weights.are_given ? thread->weights.values.at[row] : pc_decimal_of(1, 1);
    struct pc_sample *sample = &track->rows.sample;
    if (stack == PC_JSON_NONE) {
        r->without_stack++;
    } else if (!weight.is_valid || !weigh(track, row, &weight)) {
        damage(r, thread, "a sample's weight is no number of up to 63 bits");
    } else if (!pc_stack_tree_stack(&r->frames.tree, stack, &sample->stack)) {
        damage(r, thread, "a sample's stack refers to what is missing, or does not lead to a root");
    } else if (sample->count != 0 || track->rows.track) {
        sample->flags = pc_firefox_stack_is_wait(&r->frames, stack) ? PC_SAMPLE_OFF_CPU : 0;
        pc_json_samples_add(&r->samples, *sample, weight, time_ns);
    }
}

static bool prepare(struct reader *r, const struct pc_firefox_process *process, struct track *track) {
    const struct pc_firefox_thread *thread = track->thread;
    const bool is_time = thread->weights.type == PC_WEIGHT_MILLISECONDS;
    const bool is_size = thread->weights.type == PC_WEIGHT_BYTES;
    if (r->content.is_own) {
        track->rows = pc_own_rows_of(&r->document, &thread->own, is_time ? "ms" : is_size ? "bytes" : "");
        return true;
    }
    const int64_t interval_ns = process->interval_ns > 0 ? process->interval_ns : r->outermost->interval_ns;
    if (!is_time && !is_size && interval_ns <= 0) {
        damage(r, thread, "the profile does not give its sampling interval");
        return false;
    }
    if (process->start_ns > 0 && r->outermost->start_ns > 0)
        track->shift_ns = process->start_ns - r->outermost->start_ns;
    track->rows.factor = is_time ? NS_PER_MS : is_size ? 1 : (uint64_t)interval_ns;
    track->rows.sample.event = is_size ? pc_json_event(r->document.profile, "space", "bytes")
                                       : pc_json_event(r->document.profile, PC_WALL_CLOCK, "nanoseconds");
    track->rows.sample.thread = pc_feed_thread(r->document.feed, thread->ids);
    return true;
}

static void add_thread(struct reader *r, struct pc_firefox_process *process,
                       struct pc_firefox_thread *thread) {
    const size_t count = thread->stacks.count;
    const size_t times = PC_MAX(thread->times_ns.count, thread->deltas_ns.count);
    struct track track = {.thread = thread};
    if (!thread->has_samples) {
        if (thread->is_whole)
            damage(r, thread, "a thread has no table of samples");
    } else if (thread->weights.type == PC_WEIGHT_UNKNOWN) {
        damage(r, thread, "a thread's weights are of an unknown type");
    } else if ((thread->weights.are_given && thread->weights.values.count != count) ||
               (times && times != count)) {
        damage(r, thread, "the columns of a thread's samples are not equally long");
    } else if (count > 0 && prepare(r, process, &track)) {
        pc_firefox_frames_enter(&r->frames, process, thread);
        for (size_t row = 0; row < count && pc_ok(r->document.ctx); row++)
            add_row(r, &track, row);
    }
}

/** Times count from the profile's start. Those of simpleperf's script count from the boot, and its start is
 *  when the recording was made (gecko_profile_generator.py, which also sets "presymbolicated"). */
static void note_start(struct reader *r, int64_t first_ns) {
    const int64_t start_ns = r->outermost->start_ns;
    const int64_t wall_ns = r->content.is_presymbolicated ? start_ns : add_times(start_ns, first_ns);
    if (start_ns > 0 && wall_ns > 0)
        pc_job_input(r->document.feed->job)->metadata.wall_start_ns = (uint64_t)wall_ns;
}

/** The event that carried the profile when it was written does so again. */
static void note_main_event(struct reader *r) {
    struct pc_profile *profile = r->document.profile;
    for (uint32_t event = 1; event < profile->events.count && !profile->main_event; event++)
        if (profile->events.at[event].name == r->content.main_event)
            profile->main_event = event;
}

static void report_omissions(struct reader *r) {
    struct pc_report *report = r->document.feed->job->report;
    if (r->without_stack)
        pc_report_note(report, PC_NOTE_OMITTED, "no-stack", r->without_stack,
                       "rows without a stack, which the Firefox Profiler leaves out too");
    if (r->content.allocations)
        pc_report_note(report, PC_NOTE_OMITTED, "allocations", r->content.allocations,
                       "tables of allocations");
}

static void read_document(struct reader *r) {
    struct pc_json_document *document = &r->document;
    struct pc_firefox_content *content = &r->content;
    pc_firefox_load(document, content);
    if (pc_json_document_end(document) && !(content->has_meta && content->has_threads))
        pc_fail_at(document->ctx, PC_E_FORMAT, 0,
                   "this JSON is not the Firefox Profiler's: it lacks \"meta\" or \"threads\"");
    if (!pc_ok(document->ctx) || !content->has_meta) // Without it, no weight has a meaning.
        return;
    r->outermost = &content->processes.at[content->processes.count - 1];
    pc_firefox_frames_init(&r->frames, document, content->is_own);
    pc_json_samples_init(&r->samples, document);
    r->samples.may_have_copies = content->is_own;
    for (size_t i = content->processes.count; i-- > 0;) {
        struct pc_firefox_process *process = &content->processes.at[i];
        if (content->is_own)
            pc_firefox_name_old_tracks(document, process, content->main_event);
        for (size_t k = 0; k < process->threads.count && pc_poll(document->ctx); k++)
            add_thread(r, process, &process->threads.at[k]);
    }
    if (content->is_own && !document->feed->job->merging)
        note_main_event(r);
    note_start(r, pc_json_samples_feed(&r->samples));
    report_omissions(r);
}

void pc_firefox_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {0};
    if (pc_json_document_init(&r.document, feed, source, "a Firefox profile"))
        read_document(&r);
    pc_json_document_deinit(&r.document);
}
