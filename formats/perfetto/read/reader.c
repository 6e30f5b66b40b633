// Reads a Perfetto trace: keeps each sequence's state, sends each packet to its part, and at the end hands
// the samples on. trace.h has the overview.
#include "formats/perfetto/read/reader.h"

#include "formats/perfetto/read/heap.h"
#include "formats/perfetto/read/samples.h"

enum { BATCH_SAMPLES = 32, POLL_BATCHES = 128 };

/* ---- Sequences ---- */

static struct pc_perfetto_sequence *sequence_of(struct pc_perfetto_trace *t, uint32_t id) {
    uint32_t row = pc_map_get(&t->sequence_rows, id, 0);
    if (!row) {
        const struct pc_perfetto_sequence sequence = {
            .id = id, .lost_bytes = t->stream.lost_bytes, .thread = {.pid = PC_NO_ID, .tid = PC_NO_ID}};
        row = (uint32_t)t->sequences.count + 1;
        if (!PC_VEC_PUSH(&t->reading, &t->sequences, sequence) ||
            !pc_map_put(&t->reading, &t->sequence_rows, id, 0, row))
            return NULL;
        t->sequences.at[row - 1].gaps = t->stream.lost_bytes != 0;
    }
    return &t->sequences.at[row - 1];
}

static void follow_resets(struct pc_perfetto_trace *t, struct pc_perfetto_sequence *sequence,
                          const struct pc_perfetto_packet *packet) {
    const uint64_t lost_bytes = t->stream.lost_bytes - sequence->lost_bytes;
    if (lost_bytes || packet->clears_state)
        pc_perfetto_end_heap_profile(t, sequence);
    if (lost_bytes) {
        pc_perfetto_interned_doubt(&sequence->interned, &t->reading, lost_bytes);
        sequence->lost_bytes = t->stream.lost_bytes;
        sequence->gaps++;
    }
    if (packet->clears_state) {
        pc_perfetto_interned_clear(&sequence->interned, &t->reading);
        sequence->clock = 0;
        sequence->timebase = (struct pc_perfetto_timebase){0};
    }
    sequence->is_valid = packet->clears_state || (sequence->is_valid && !packet->follows_loss);
}

/** These count even if nothing else in the packet does: redaction takes another app's sample out of its
 * packet, and leaves the definitions for later samples. */
static bool add_state(struct pc_perfetto_trace *t, struct pc_perfetto_sequence *sequence,
                      const struct pc_perfetto_packet *packet) {
    if (packet->defaults.size && !pc_perfetto_add_defaults(t, sequence, packet->defaults)) {
        sequence->is_valid = false;
        return false;
    }
    if (packet->interned_count <= 1)
        return !packet->interned.size ||
               pc_perfetto_interned_add(&sequence->interned, &t->reading, packet->interned, false);
    bool is_sound = true;
    struct pc_perfetto_list parts = pc_perfetto_list_of(packet->whole, PC_PERFETTO_INTERNED_DATA);
    for (struct pc_bytes part; pc_perfetto_next_bytes(&parts, &part);)
        is_sound &= pc_perfetto_interned_add(&sequence->interned, &t->reading, part, false);
    return is_sound;
}

/* ---- Packets ---- */

static bool add_thread_descriptor(struct pc_perfetto_trace *t, struct pc_perfetto_sequence *sequence,
                                  struct pc_bytes message, bool is_of_track) {
    struct pc_perfetto_descriptor thread;
    if (!pc_perfetto_add_thread_descriptor(&t->threads, message, &thread))
        return false;
    // A sequence may describe other threads' tracks too, but gives a starting time only for its own.
    if (!is_of_track || thread.reference_ns || !sequence->thread.reference_ns)
        sequence->thread = thread;
    return true;
}

static bool add_track_descriptor(struct pc_perfetto_trace *t, struct pc_perfetto_sequence *sequence,
                                 struct pc_bytes message) {
    enum { PROCESS = 3, THREAD = 4 };
    struct pc_perfetto_message track;
    return pc_perfetto_parse(&track, message) &&
           pc_perfetto_add_process_descriptor(&t->threads, pc_perfetto_bytes(&track, PROCESS)) &&
           (!pc_perfetto_has(&track, THREAD) ||
            add_thread_descriptor(t, sequence, pc_perfetto_bytes(&track, THREAD), true));
}

static bool add_payload(struct pc_perfetto_trace *t, struct pc_perfetto_sequence *sequence,
                        const struct pc_perfetto_packet *packet) {
    const struct pc_bytes payload = packet->payload;
    switch (packet->kind) {
    case PC_PERFETTO_PERF_SAMPLE:
        return pc_perfetto_add_perf_sample(t, sequence, packet);
    case PC_PERFETTO_STREAMING_PROFILE:
        return pc_perfetto_add_streaming_profile(t, sequence, packet);
    case PC_PERFETTO_HEAP_PROFILE:
        return (packet->needs_state && !sequence->is_valid) ||
               pc_perfetto_add_heap_profile(t, sequence, payload);
    case PC_PERFETTO_STACK_SAMPLE:
        t->tallies.of_unknown_kind++;
        return true;
    case PC_PERFETTO_FTRACE:
        return pc_perfetto_add_ftrace(&t->threads, payload);
    case PC_PERFETTO_PROCESS_TREE:
        return pc_perfetto_add_process_tree(&t->threads, payload, sequence->timebase.name ? sequence->id : 0);
    case PC_PERFETTO_PROCESS_DESCRIPTOR:
        return pc_perfetto_add_process_descriptor(&t->threads, payload);
    case PC_PERFETTO_THREAD_DESCRIPTOR:
        return add_thread_descriptor(t, sequence, payload, false);
    case PC_PERFETTO_TRACK_DESCRIPTOR:
        return add_track_descriptor(t, sequence, payload);
    case PC_PERFETTO_CLOCK_SNAPSHOT:
        return pc_perfetto_add_snapshot(&t->clocks, &t->arena, payload);
    case PC_PERFETTO_SYMBOLS:
        return pc_perfetto_add_symbols(&t->symbols, payload);
    case PC_PERFETTO_DEOBFUSCATION:
        return pc_perfetto_add_deobfuscation(&t->symbols, payload);
    case PC_PERFETTO_PACKAGES:
        return pc_perfetto_add_packages(&t->symbols, payload);
    case PC_PERFETTO_CONFIG:
        return pc_perfetto_add_config(&t->contents, payload);
    case PC_PERFETTO_SYSTEM_INFO:
        return pc_perfetto_add_system_info(&t->contents, t->job, payload);
    default:
        return true;
    }
}

static void add_packet(struct pc_perfetto_trace *t, const struct pc_perfetto_packet *packet) {
    struct pc_perfetto_sequence *sequence = sequence_of(t, packet->sequence);
    if (!sequence)
        return;
    pc_perfetto_count_packet(&t->contents, packet->kind);
    follow_resets(t, sequence, packet);
    const bool has_state = add_state(t, sequence, packet);
    const bool has_payload = has_state && add_payload(t, sequence, packet);
    pc_perfetto_interned_end_packet(&sequence->interned);
    if (has_payload || !pc_ok(t->job->ctx))
        return;
    pc_report_damage(t->job->report, t->job->ctx, t->stream.offset, "what a packet holds cannot be decoded");
    // Its size may be wrong too, so that it has swallowed other packets.
    t->stream.lost_bytes = pc_saturating_add(t->stream.lost_bytes, packet->whole.size);
}

/* ---- The end ---- */

static void tell_tallies(struct pc_perfetto_trace *t) {
    struct pc_report *report = t->job->report;
    const struct pc_perfetto_tallies *tallies = &t->tallies;
    const struct {
        enum pc_note_kind kind;
        uint64_t count;
        const char *code, *text;
    } notes[] = {
        {.kind = PC_NOTE_OMITTED,
         .count = tallies->without_state,
         .code = "definitions-lost",
         .text = "samples whose definitions the trace has lost; record with a larger buffer, or set "
                 "incremental_state_config.clear_period_ms"},
        {.kind = PC_NOTE_OMITTED,
         .count = tallies->with_followers,
         .code = "counters",
         .text = "readings of follower counters"},
        {.kind = PC_NOTE_DEGRADED,
         .count = tallies->of_unknown_kind,
         .code = "unknown-records",
         .text = "StackSample packets, which are not read"},
        {.kind = PC_NOTE_UNWIND,
         .count = tallies->skipped,
         .code = "recorder-skipped",
         .text = "samples that traced_perf skipped, and that have no stack"},
        {.kind = PC_NOTE_UNWIND,
         .count = tallies->unwinding_failed,
         .code = "recorder-failed",
         .text = "samples that traced_perf could not unwind to the end"},
    };
    for (size_t i = 0; i < PC_COUNT(notes); i++)
        if (notes[i].count)
            pc_report_note(report, notes[i].kind, notes[i].code, notes[i].count, "%s", notes[i].text);
    if (tallies->with_holes)
        pc_report_damage(report, t->job->ctx, tallies->first_hole_offset,
                         "definitions are missing or in doubt, so samples lack their stacks or some names");
}

static void feed_sample(struct pc_perfetto_trace *t, struct pc_perfetto_framer *framer,
                        const struct pc_perfetto_sample *from) {
    if (from->is_loss) {
        pc_feed_change(framer->feed, &(struct pc_change){.kind = PC_CHANGE_LOST,
                                                         .time_ns = from->time_ns,
                                                         .cpu = from->cpu,
                                                         .event = from->event,
                                                         .lost_samples = from->period});
        return;
    }
    struct pc_sample sample = {.time_ns = from->time_ns,
                               .count = 1,
                               .period = (int64_t)from->period,
                               .event = from->event,
                               .thread = pc_perfetto_feed_thread(&t->threads, framer->feed, from->thread),
                               .cpu = PC_MAX(from->cpu, PC_NO_ID),
                               .flags = from->is_incomplete ? PC_SAMPLE_INCOMPLETE : 0};
    pc_perfetto_set_stack(framer, from->stack, &sample);
    pc_feed_sample(framer->feed, &sample, NULL);
}

static void feed_all(struct pc_perfetto_trace *t, struct pc_feed *feed) {
    struct pc_job *job = t->job;
    struct pc_perfetto_framer framer;
    pc_perfetto_sample_queue_close(&t->queue);
    const struct pc_perfetto_frames_input from = {
        .stacks = &t->stacks, .symbols = &t->symbols, .threads = &t->threads};
    if (!pc_perfetto_framer_init(&framer, feed, &t->arena, from))
        return;
    struct pc_metadata *metadata = &pc_job_input(job)->metadata;
    pc_metadata_set(&job->profile->arena, metadata, PC_META_RECORDER, pc_bytes_str("perfetto"));
    pc_metadata_set(&job->profile->arena, metadata, PC_META_CLOCK,
                    pc_bytes_str(t->contents.packets[PC_PERFETTO_CLOCK_SNAPSHOT]
                                     ? pc_perfetto_clock_name(&t->clocks, t->queue.clock)
                                     : NULL));

    pc_perfetto_make_stacks(&framer);
    pc_perfetto_feed_allocations(t, &framer);
    struct pc_perfetto_sample batch[BATCH_SAMPLES];
    for (size_t count = BATCH_SAMPLES, batches = 0; count == BATCH_SAMPLES; batches++) {
        for (count = 0; count < BATCH_SAMPLES && pc_perfetto_take_sample(&t->queue, &batch[count]); count++)
            __builtin_prefetch(&framer.stacks[batch[count].stack]);
        for (size_t i = 0; i < count; i++)
            feed_sample(t, &framer, &batch[i]);
        if (batches % POLL_BATCHES == 0)
            pc_poll(job->ctx);
    }
    if (pc_job_input(job)->has_times)
        metadata->wall_start_ns = pc_perfetto_wall_ns(&t->clocks, pc_job_input(job)->first_ns);
}

static void finish(struct pc_perfetto_trace *t, struct pc_feed *feed) {
    struct pc_job *job = t->job;
    for (size_t i = 0; i < t->sequences.count; i++)
        pc_perfetto_end_heap_profile(t, &t->sequences.at[i]);
    pc_arena_release(&t->reading);
    pc_perfetto_stacks_trim(&t->stacks);
    if (!pc_ok(job->ctx))
        return;
    tell_tallies(t);
    feed_all(t, feed);
    if (pc_job_input(job)->samples_read || !pc_ok(job->ctx))
        return;
    if (t->tallies.of_unknown_kind)
        pc_fail_at(job->ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                   "its samples are in the StackSample packets of Perfetto 58, which perfconv does not read");
    else if (!t->tallies.without_state)
        pc_perfetto_explain_no_samples(&t->contents, job);
}

void pc_perfetto_read(struct pc_feed *feed, struct pc_source *source) {
    struct pc_job *job = feed->job;
    struct pc_perfetto_trace t = {.job = job, .arena = {.ctx = job->ctx}, .reading = {.ctx = job->ctx}};
    t.threads.arena = &t.arena;
    pc_perfetto_packet_stream_init(&t.stream, job, source, &t.reading);
    pc_perfetto_decoder_init(&t.decoder, &t.reading, &t.stacks);
    pc_perfetto_symbols_init(&t.symbols, &t.arena);
    pc_perfetto_contents_init(&t.contents, &t.arena);
    if (pc_perfetto_stacks_init(&t.stacks, &t.arena) &&
        pc_perfetto_sample_queue_init(&t.queue, &t.arena, &t.clocks)) {
        for (struct pc_perfetto_packet packet; pc_perfetto_next_packet(&t.stream, &packet);)
            add_packet(&t, &packet);
        if (pc_ok(job->ctx))
            finish(&t, feed);
    }
    pc_perfetto_sample_queue_deinit(&t.queue);
    pc_arena_release(&t.reading);
    pc_arena_release(&t.arena);
}
