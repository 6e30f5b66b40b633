#include "formats/perfdata/write/writer.h"

#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/events.h"
#include "formats/perfdata/write/records.h"

enum { MAX_CPUS = 4096, SPARE_ATTRS = 16 };

static struct pc_perfdata_writer *writer_of(struct pc_stage *stage) {
    return PC_OUTER(stage, struct pc_perfdata_writer, base.stage);
}

/** Tools that read a file as it arrives want the attrs before the data. A recording names its events at its
 *  start, but text and later inputs can bring more, so then some room is left for those. */
static size_t attr_room(const struct pc_perfdata_writer *w) {
    bool all_known = !w->job->merging && w->attrs.count && pc_written_attr(w, 0)->counter.known;
    return w->attrs.count + (all_known ? 0 : SPARE_ATTRS);
}

/** Begins the file, unless that is done. It is called for the first record, since only then are the events
 *  and the metadata known. */
static bool start(struct pc_perfdata_writer *w, const struct pc_sample *sample,
                  const struct pc_sample_payload *payload) {
    if (w->started)
        return pc_ok(w->job->ctx);
    pc_write_first_events(w, sample, payload);
    if (!pc_ok(w->job->ctx))
        return false;
    w->started = true;
    w->synthesizer.layout.user_callers_point_into_call =
        w->dialect->dumps_imply_unwound_callers && w->stack_bytes;
    pc_perfile_begin(&w->file, attr_room(w));
    bool uses_zstd = w->job->options->compress && !w->file.is_gzipped;
    w->out = uses_zstd ? pc_perfile_compressed(&w->file) : &w->sink->out;
    if (w->dialect->begin)
        w->dialect->begin(w);
    if (!w->file.form.piped) {
        struct pc_buffer *out = pc_perfile_uncompressed(&w->file);
        w->kernel_offset = pc_sink_offset(w->sink);
        pc_write_kernel_mapping(w, out);
    }
    return pc_ok(w->job->ctx);
}

static void note_time_and_cpu(struct pc_perfdata_writer *w, const struct pc_sample *sample) {
    w->first_ns = PC_MIN(w->first_ns, sample->time_ns);
    w->last_ns = PC_MAX(w->last_ns, sample->time_ns);
    if (sample->cpu >= 0 && sample->cpu < MAX_CPUS)
        w->cpu_count = PC_MAX(w->cpu_count, (uint32_t)sample->cpu + 1);
    w->left_out.cpus += sample->cpu != PC_NO_ID && !(w->sample_type & PC_FIELD_CPU);
}

static void take_sample(struct pc_stage *stage, const struct pc_sample *sample,
                        const struct pc_sample_payload *payload) {
    static const struct pc_sample_payload no_payload;
    struct pc_perfdata_writer *w = writer_of(stage);
    payload = payload ? payload : &no_payload;
    struct pc_written_event *event = start(w, sample, payload) ? pc_write_event(w, sample->event) : NULL;
    struct pc_placed_sample placed;
    if (!event ||
        !pc_synthesize_sample(&w->synthesizer, sample, pc_write_can_hold_dump(w, &payload->dump), &placed))
        return;
    event->sampled = true;
    w->max_depth = PC_MAX(w->max_depth, placed.chain.size / sizeof(uint64_t));
    pc_write_setup(w);
    for (uint64_t i = 0; i < placed.count && pc_perfile_step(&w->file); i++) {
        struct pc_sample part = pc_synthesize_part(&w->synthesizer, sample, i, placed.count);
        note_time_and_cpu(w, &part);
        pc_write_sample(w, &part, &placed, payload);
    }
    w->job->report->samples.written += pc_sample_tally(w->job->profile, sample);
}

static void expect_stacks(struct pc_stage *stage, const uint32_t *stacks, size_t count) {
    pc_synthesizer_expect(&writer_of(stage)->synthesizer, stacks, count);
}

static void take_switch(struct pc_perfdata_writer *w, const struct pc_change *change) {
    if (!w->dialect->has_sample_id) { // A SWITCH record has its thread and time only there.
        w->left_out.switches++;
    } else if (start(w, NULL, NULL)) {
        struct pc_placed_thread thread = pc_synthesize_thread(&w->synthesizer, change->thread);
        pc_write_setup(w);
        pc_write_switch(w, change, thread);
        w->has_switches = true;
        pc_perfile_step(&w->file);
    }
}

/** A loss before the first sample is held back, as the first sample decides which fields records have. */
static void take_loss(struct pc_perfdata_writer *w, const struct pc_change *change) {
    if (!w->started) {
        w->lost_early = pc_saturating_add(w->lost_early, change->lost_samples);
    } else if (pc_perfile_step(&w->file)) {
        pc_write_lost(w, change);
    }
}

/** Before the first sample, the records that a mapping, fork or exit asks for are held back as well. */
static void take_setup(struct pc_perfdata_writer *w, const struct pc_change *change) {
    pc_synthesizer_follow(&w->synthesizer, change);
    if (w->started)
        pc_write_setup(w);
}

static void take_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_perfdata_writer *w = writer_of(stage);
    if (change->kind == PC_CHANGE_SWITCH)
        take_switch(w, change);
    else if (change->kind == PC_CHANGE_LOST)
        take_loss(w, change);
    else
        take_setup(w, change);
}

static void end_input(struct pc_stage *stage) {
    pc_synthesizer_end_input(&writer_of(stage)->synthesizer);
}

static void report_left_out(const struct pc_perfdata_writer *w) {
    pc_write_note(w, PC_NOTE_DEGRADED, "deep-stacks", w->left_out.frames, "frames beyond a record's 64 KiB");
    pc_write_note(w, PC_NOTE_DEGRADED, "stack-dumps", w->left_out.dumps,
                  "stack dumps of another byte order, architecture or word size");
    pc_write_note(w, PC_NOTE_OMITTED, "tracepoint-fields", w->left_out.fields, "sets of tracepoint fields");
    pc_write_note(w, PC_NOTE_OMITTED, "counters", w->left_out.counters,
                  "values of counters that are not sampled");
    pc_write_note(w, PC_NOTE_OMITTED, "context-switches", w->left_out.switches, "context switches");
    pc_write_note(w, PC_NOTE_OMITTED, "cpus", w->left_out.cpus, "CPU numbers that only some samples have");
    pc_write_note(w, PC_NOTE_OMITTED, "comments", w->job->profile->comments.count, "comments");
    pc_write_note(w, PC_NOTE_OMITTED, "metadata", w->job->profile->inputs.count - 1,
                  "later inputs' sets of metadata");
    pc_perfile_note_stack_memory(&w->file);
    pc_synthesizer_report(&w->synthesizer);
}

static void finish(struct pc_recording_writer *writer) {
    struct pc_perfdata_writer *w = writer_of(&writer->stage);
    if (!start(w, NULL, NULL))
        return;
    pc_synthesizer_finish(&w->synthesizer);
    pc_write_setup(w);
    if (w->lost_early)
        pc_write_lost(w, &(struct pc_change){.lost_samples = w->lost_early});
    if (!w->file.form.piped) {
        struct pc_buffer record = {.arena = &w->arena};
        pc_write_kernel_mapping(w, &record);
        pc_sink_patch(w->sink, w->kernel_offset, pc_buffer_view(&record));
    }
    w->dialect->finish(w);
    pc_write_attr_table(w);
    pc_perfile_end(&w->file);
    report_left_out(w);
}

static void destroy(struct pc_recording_writer *writer) {
    if (writer)
        pc_arena_destroy(writer_of(&writer->stage));
}

struct pc_recording_writer *pc_perfdata_open_writer(struct pc_job *job, struct pc_sink *sink,
                                                    const struct pc_written_dialect *dialect) {
    struct pc_perfdata_writer *w = pc_arena_create(job->ctx, sizeof *w);
    if (!w)
        return NULL;
    w->base = (struct pc_recording_writer){.stage = {.sample = take_sample,
                                                     .change = take_change,
                                                     .end_input = end_input,
                                                     .expect_stacks = expect_stacks},
                                           .finish = finish,
                                           .destroy = destroy};
    w->dialect = dialect;
    w->job = job;
    w->sink = sink;
    const struct pc_perfile_form form = {.dialect = dialect->id,
                                         .piped = dialect->has_pipe_mode && sink->is_stream,
                                         .attr_entry_bytes = PC_WRITTEN_ATTR_BYTES + PC_SECTION_BYTES};
    pc_perfile_init(&w->file, job, &w->arena, sink, form);
    w->first_ns = UINT64_MAX;
    if (pc_synthesizer_init(&w->synthesizer, job, &w->arena, &dialect->rules))
        return &w->base;
    pc_arena_destroy(w);
    return NULL;
}
