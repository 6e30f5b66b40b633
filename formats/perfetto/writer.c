// A Perfetto trace of stack samples.
//
// A trace is a list of packets. The first ones name the processes and threads. Then each event gets a packet
// sequence of its own, with one PerfSample packet for each sample, as Perfetto's own profiler writes them.
//
// The viewer knows one name for each thread, its last. So that a reader can tell the earlier ones, a thread
// that was renamed is named again within the sequence, before the samples that have each name.
#include "formats/perfetto/writer.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "core/view/tracks.h"
#include "core/view/viewer.h"
#include "formats/perfetto/interning.h"
#include "proto/perfetto.pb-c.h"

#include <inttypes.h>
#include <math.h>

enum { VIEWER_LIMIT_MB = 1000, VIEWER_CPUS = 4096 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { MODE_KERNEL = 1, MODE_USER = 2 };
enum {
    IDS_PER_RECORDING = 10000000,
    FIRST_MADE_UP_ID = IDS_PER_RECORDING / 2,
    MADE_UP_INTERVAL_NS = 1000000
};

// The viewer counts samples and knows no weights, so a sum is written as that many samples. These bound
// how far a few large numbers can blow up the output.
enum { REPEATS_PER_SAMPLE = 4096, MAX_REPEATS = 1 << 21 };

struct ids {
    int32_t pid, tid;
};

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    struct pc_tracks tracks;
    struct pc_display display;
    struct pc_perfetto_interning interning;
    struct pc_buffer text;

    bool has_renames;

    // Of the current sequence.
    struct pc_map names; // By lane and sequence: the name that the thread was last given there, plus one.
    uint64_t samples_per_packet;
    uint64_t made_up_ns;
    pc_u64_vec cpu_totals;
};

static void write_packet(struct writer *w, const Pc__Perfetto__TracePacket *packet) {
    pc_protobuf_pack_field(&w->sink->out, 1, &packet->base);
}

/** Valid until the next call. */
static ProtobufCBinaryData utf8_of(struct writer *w, uint32_t string) {
    w->text.size = 0;
    pc_text_utf8(&w->text, pc_profile_text(w->profile, string));
    return pc_protobuf_binary(pc_buffer_view(&w->text));
}

/* ---- Threads ---- */

/** The viewer knows a thread by its tid alone, so each recording of a merge gets a range of its own. */
static struct ids ids_of(const struct writer *w, uint32_t id) {
    const struct pc_lane *lane = &w->tracks.lanes.at[id];
    const struct pc_thread *thread = &w->profile->threads.at[lane->thread];
    uint32_t tid = thread->tid >= 0 ? (uint32_t)thread->tid : FIRST_MADE_UP_ID + id;
    uint32_t pid = thread->pid >= 0 ? (uint32_t)thread->pid : tid;
    uint32_t offset = lane->recording * IDS_PER_RECORDING;
    return (struct ids){.pid = (int32_t)((pid + offset) & INT32_MAX),
                        .tid = (int32_t)((tid + offset) & INT32_MAX)};
}

/** `sequence` is 0 for names that hold throughout. */
static void write_tree(struct writer *w, Pc__Perfetto__Process *process, Pc__Perfetto__Thread *thread,
                       uint32_t sequence) {
    Pc__Perfetto__ProcessTree tree = PC__PERFETTO__PROCESS_TREE__INIT;
    tree.n_processes = process ? 1 : 0;
    tree.processes = &process;
    tree.n_threads = thread ? 1 : 0;
    tree.threads = &thread;
    Pc__Perfetto__TracePacket packet = PC__PERFETTO__TRACE_PACKET__INIT;
    packet.process_tree = &tree;
    packet.has_trusted_packet_sequence_id = sequence != 0;
    packet.trusted_packet_sequence_id = sequence;
    write_packet(w, &packet);
}

static void write_process(struct writer *w, uint32_t lane) {
    ProtobufCBinaryData name =
        utf8_of(w, pc_viewer_process_name(w->profile, w->tracks.lanes.at[lane].thread));
    Pc__Perfetto__Process process = PC__PERFETTO__PROCESS__INIT;
    process.pid = ids_of(w, lane).pid;
    process.n_cmdline = name.len ? 1 : 0;
    process.cmdline = &name;
    write_tree(w, &process, NULL, 0);
}

static uint32_t last_name(const struct writer *w, uint32_t lane) {
    return w->profile->threads.at[w->tracks.lanes.at[lane].thread].name;
}

static void write_thread(struct writer *w, uint32_t lane, uint32_t name, uint32_t sequence) {
    struct ids ids = ids_of(w, lane);
    Pc__Perfetto__Thread thread = PC__PERFETTO__THREAD__INIT;
    thread.tid = ids.tid;
    thread.tgid = ids.pid;
    thread.name = utf8_of(w, name);
    thread.has_name = thread.name.len != 0;
    write_tree(w, NULL, &thread, sequence);
}

static void write_names(struct writer *w) {
    struct pc_map named = {0};
    for (uint32_t lane = 1; lane < w->tracks.lanes.count && pc_sink_step(w->sink); lane++) {
        uint32_t pid = (uint32_t)ids_of(w, lane).pid;
        if (!pc_map_get(&named, pid, 0) && pc_map_put(&w->arena, &named, pid, 0, lane))
            write_process(w, lane);
        write_thread(w, lane, last_name(w, lane), 0);
    }
    if (w->tracks.lanes.count == 1) // An empty file is no trace.
        write_tree(w, NULL, NULL, 0);
}

static void follow_rename(struct writer *w, uint32_t lane, uint32_t name) {
    const uint32_t sequence = w->interning.sequence;
    const uint32_t given = pc_map_get(&w->names, lane, sequence);
    if (name == (given ? given - 1 : last_name(w, lane)))
        return;
    pc_map_put(&w->arena, &w->names, lane, sequence, name + 1);
    write_thread(w, lane, name, sequence);
    w->has_renames = true;
}

/* ---- Samples ---- */

static uint64_t samples_in(const struct writer *w, const struct pc_sample *sample) {
    return (uint64_t)(w->profile->events.at[sample->event].counted ? sample->count : sample->period);
}

static uint64_t timestamp_of(struct writer *w, const struct pc_sample *sample, uint32_t lane) {
    if (!sample->time_ns)
        return w->made_up_ns += MADE_UP_INTERVAL_NS;
    if (w->tracks.start_ns.count > 1)
        return pc_tracks_elapsed_ns(&w->tracks, lane, sample->time_ns);
    return sample->time_ns;
}

static void write_sample_packet(struct writer *w, Pc__Perfetto__PerfSample *sample, uint64_t timestamp) {
    Pc__Perfetto__TracePacket packet = PC__PERFETTO__TRACE_PACKET__INIT;
    packet.has_timestamp = packet.has_trusted_packet_sequence_id = packet.has_sequence_flags = true;
    packet.timestamp = timestamp;
    packet.trusted_packet_sequence_id = w->interning.sequence;
    packet.sequence_flags = NEEDS_STATE;
    packet.has_interned_data = w->interning.pending.size != 0;
    packet.interned_data = pc_protobuf_binary(pc_buffer_view(&w->interning.pending));
    packet.perf_sample = sample;
    write_packet(w, &packet);
    w->interning.pending.size = 0;
}

static void write_sample(struct writer *w, const struct pc_sample *sample) {
    uint32_t lane = pc_tracks_lane(&w->tracks, sample->thread, sample->cpu);
    struct ids ids = ids_of(w, lane);
    uint32_t leaf_flags = w->profile->frames.at[w->profile->stacks.at[sample->stack].leaf].flags;
    Pc__Perfetto__PerfSample out = PC__PERFETTO__PERF_SAMPLE__INIT;
    out.has_pid = out.has_tid = out.has_callstack_iid = out.has_cpu_mode = out.has_timebase_count = true;
    out.cpu = sample->cpu >= 0 && sample->cpu < VIEWER_CPUS ? (uint32_t)sample->cpu : 0;
    out.pid = (uint32_t)ids.pid;
    out.tid = (uint32_t)ids.tid;
    out.cpu_mode = leaf_flags & PC_FRAME_KERNEL ? MODE_KERNEL : MODE_USER;
    out.callstack_iid = pc_perfetto_intern_stack(&w->interning, sample->stack);
    if (!PC_VEC_COVER(&w->arena, &w->cpu_totals, out.cpu))
        return;

    follow_rename(w, lane, w->profile->threads.at[sample->thread].name);
    uint64_t packets = (samples_in(w, sample) + w->samples_per_packet / 2) / w->samples_per_packet;
    uint64_t period = (uint64_t)sample->period;
    for (packets = PC_MAX(packets, 1); packets && pc_sink_step(w->sink); packets--) {
        uint64_t part = period / packets;
        period -= part;
        out.timebase_count = w->cpu_totals.at[out.cpu] += part;
        write_sample_packet(w, &out, timestamp_of(w, sample, lane));
    }
}

/** The inputs do not all say when, on which CPU or of which event. */
static void write_lost_samples(struct writer *w) {
    Pc__Perfetto__PerfSample out = PC__PERFETTO__PERF_SAMPLE__INIT;
    out.has_kernel_records_lost = true;
    out.kernel_records_lost = PC_MIN(w->job->report->samples.lost, INT64_MAX);
    const struct pc_sample *last = &w->profile->timeline.at[w->profile->timeline.count - 1];
    if (out.kernel_records_lost)
        write_sample_packet(w, &out,
                            timestamp_of(w, last, pc_tracks_lane(&w->tracks, last->thread, last->cpu)));
}

static void begin_sequence(struct writer *w, uint32_t name) {
    w->interning.sequence++;
    w->made_up_ns = 0;
    w->cpu_totals.count = 0;

    Pc__Perfetto__Timebase timebase = PC__PERFETTO__TIMEBASE__INIT;
    timebase.name = utf8_of(w, name);
    Pc__Perfetto__PerfSampleDefaults sample_defaults = PC__PERFETTO__PERF_SAMPLE_DEFAULTS__INIT;
    sample_defaults.timebase = &timebase;
    Pc__Perfetto__TracePacketDefaults defaults = PC__PERFETTO__TRACE_PACKET_DEFAULTS__INIT;
    defaults.perf_sample_defaults = &sample_defaults;
    Pc__Perfetto__TracePacket packet = PC__PERFETTO__TRACE_PACKET__INIT;
    packet.has_trusted_packet_sequence_id = packet.has_sequence_flags = true;
    packet.trusted_packet_sequence_id = w->interning.sequence;
    packet.sequence_flags = STATE_CLEARED;
    packet.trace_packet_defaults = &defaults;
    write_packet(w, &packet);
}

/** Sets how many samples a packet stands for: 1, unless the event's sums are too large to write as single
 * samples. */
static void choose_scale(struct writer *w, uint32_t event, const size_t *next, size_t first) {
    uint64_t rows = 0;
    double samples = 0; // Their sum may not fit in 64 bits.
    for (size_t i = first; i != SIZE_MAX; i = next[i], rows++)
        samples += (double)samples_in(w, &w->profile->timeline.at[i]);
    uint64_t budget = rows + PC_MIN(rows * REPEATS_PER_SAMPLE, MAX_REPEATS / w->profile->events.count * 2);
    w->samples_per_packet = (uint64_t)fmin(fmax(ceil(samples / (double)budget), 1), 0x1p63);
    if (w->samples_per_packet > 1)
        pc_report_note(w->job->report, PC_NOTE_WARNING, "weights-scaled", 0,
                       "Perfetto counts samples; each one of %s stands for about %" PRIu64 " of the input's.",
                       pc_profile_cstr(w->profile, w->profile->events.at[event].name), w->samples_per_packet);
}

static void write_sequences(struct writer *w) {
    // Each event's samples as a list that ends in SIZE_MAX.
    size_t *first = pc_arena_array(&w->arena, w->profile->events.count, sizeof *first);
    size_t *next = pc_arena_array(&w->arena, w->profile->timeline.count, sizeof *next);
    bool *has_copies = pc_arena_array(&w->arena, w->profile->events.count, sizeof *has_copies);
    if (!first || !next || !has_copies)
        return;
    memset(first, 0xff, w->profile->events.count * sizeof *first);
    for (size_t i = w->profile->timeline.count; i-- > 0;) {
        const struct pc_sample *sample = &w->profile->timeline.at[i];
        // The viewer would count a running sample again under wall-clock. Without those, the waits are left.
        if (sample->flags & PC_SAMPLE_COPY) {
            has_copies[sample->event] = true;
            continue;
        }
        next[i] = first[sample->event];
        first[sample->event] = i;
    }
    for (uint32_t event = 0; event < w->profile->events.count; event++) {
        if (first[event] == SIZE_MAX)
            continue;
        choose_scale(w, event, next, first[event]);
        begin_sequence(w, has_copies[event]
                              ? pc_profile_own_string(w->job->profile, pc_bytes_str("offcpu-time"))
                              : w->profile->events.at[event].name);
        for (size_t i = first[event]; i != SIZE_MAX && pc_ok(w->job->ctx); i = next[i])
            write_sample(w, &w->profile->timeline.at[i]);
    }
}

void pc_perfetto_write(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .sink = sink};
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_FUNCTIONS);
    pc_perfetto_interning_init(&w.interning, &w.display);
    w.text.arena = &w.arena;

    pc_viewer_drop_negative(job, "Perfetto");
    if (job->profile->switches.count)
        pc_report_note(job->report, PC_NOTE_OMITTED, "context-switches", job->profile->switches.count,
                       "context switches, which --to firefox shows");
    if (pc_tracks_init(&w.tracks, job->profile, &w.arena, false)) {
        write_names(&w);
        write_sequences(&w);
        if (w.interning.sequence)
            write_lost_samples(&w);
        if (w.has_renames)
            write_names(&w);
        pc_viewer_check_size(job, sink, "Perfetto", VIEWER_LIMIT_MB, "--granularity function");
    }
    pc_arena_release(&w.arena);
}
