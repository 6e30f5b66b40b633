// Writes the one form that every reader of this text accepts. Perfetto needs exactly six decimals, no
// comment block and an empty line after the last sample; stackcollapse-perf.pl needs nothing after the
// event, and no sample on one line.
#include "formats/perf_script/perf_script.h"

#include "core/base/text.h"
#include "core/view/replay.h"
#include "formats/perf_script/syntax.h"
#include "formats/text/lines.h"
#include "formats/text/names.h"

#include <inttypes.h>

struct writer {
    struct pc_replay replay;
    struct pc_arena arena;
    pc_u32_vec inlined;
    struct pc_buffer comm;
};

static void add_name(struct pc_buffer *out, const struct pc_profile *profile, uint32_t string) {
    pc_line_add_name(out, string ? pc_profile_text(profile, string) : pc_bytes_str("[unknown]"), "", 0);
}

static void begin_frame_line(struct pc_buffer *out, const struct pc_profile *profile, uint64_t address,
                             uint32_t function) {
    pc_buffer_printf(out, "\t%16" PRIx64 " ", address);
    add_name(out, profile, profile->functions.at[function].name);
}

static void encode_frame(struct pc_replay *replay, uint32_t id, struct pc_buffer *out) {
    struct writer *w = PC_OUTER(replay, struct writer, replay);
    const struct pc_profile *profile = replay->job->profile;
    const struct pc_frame *frame = &profile->frames.at[id];
    w->inlined.count = 0;
    for (uint32_t at = frame->inlined; at; at = profile->inlined.at[at].inner)
        PC_VEC_PUSH(&w->arena, &w->inlined, profile->inlined.at[at].function);
    // Inlined lines belong to their neighbours of the same address, so these need one of their own.
    uint64_t address = frame->address == 0 && frame->inlined ? id : frame->address;
    for (size_t i = w->inlined.count; i-- > 0;) {
        begin_frame_line(out, profile, address, w->inlined.at[i]);
        pc_buffer_str(out, " (inlined)\n");
    }
    begin_frame_line(out, profile, address, frame->function);
    pc_buffer_str(out, " (");
    add_name(out, profile, profile->modules.at[pc_frame_module(profile, frame)].path);
    pc_buffer_str(out, ")\n");
}

/** The name, mended where a reader would take it for something else. */
static void write_comm(struct writer *w, struct pc_buffer *out, struct pc_thread thread) {
    struct pc_bytes name = pc_profile_text(w->replay.job->profile, thread.name);
    w->comm.size = 0;
    if (pc_expand_if_large(w->arena.ctx, name.size)) // All of it may be blanks, which no output would show.
        pc_line_add_name(&w->comm, name, "", 0);
    struct pc_bytes comm = pc_text_trim(pc_buffer_view(&w->comm));
    struct pc_script_header header;
    bool holds_time = pc_script_parse_header(comm, &header) && header.has_time;
    if (comm.size == 0)
        pc_buffer_printf(out, ":%d", thread.tid);
    else if (pc_line_is_comment(comm) || pc_script_is_ignored(comm))
        pc_buffer_char(out, '_');
    pc_line_add_name(out, comm, holds_time ? ":" : "", '_');
}

static void write_event(struct pc_buffer *out, struct pc_bytes name) {
    static const char raw[] = "raw "; // The one space that an event's name may have.
    if (pc_bytes_starts(name, "raw 0x")) {
        pc_buffer_str(out, raw);
        name = pc_bytes_after(name, strlen(raw));
    }
    if (!pc_script_is_event_name(name))
        pc_buffer_str(out, "event_");
    pc_line_add_name(out, name, " ", '_');
    pc_buffer_str(out, ":\n");
}

static void write_sample(struct pc_replay *replay, const struct pc_sample *sample, struct pc_bytes stack) {
    const struct pc_profile *profile = replay->job->profile;
    struct pc_buffer *out = &replay->sink->out;
    struct pc_thread thread = pc_replay_thread(profile, sample->thread);
    write_comm(PC_OUTER(replay, struct writer, replay), out, thread);
    pc_buffer_char(out, ' ');
    if (thread.pid >= 0) {
        pc_buffer_int(out, thread.pid);
        pc_buffer_char(out, '/');
    }
    pc_buffer_int(out, PC_MAX(thread.tid, PC_NO_ID));
    if (sample->cpu >= 0)
        pc_buffer_printf(out, " [%03d]", sample->cpu);
    uint64_t time_us = sample->time_ns / 1000;
    pc_buffer_printf(out, " %" PRIu64 ".%06" PRIu64 ": %10" PRId64 " ", time_us / 1000000, time_us % 1000000,
                     sample->period);
    write_event(out, pc_profile_text(profile, profile->events.at[sample->event].name));
    pc_buffer_bytes(out, stack);
    pc_buffer_char(out, '\n');
}

void pc_perf_script_write(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.arena = {.ctx = job->ctx}};
    w.comm = (struct pc_buffer){.arena = &w.arena};
    pc_replay_init(&w.replay, job, sink, &w.arena, encode_frame, write_sample);
    pc_replay_run(&w.replay);
    pc_arena_release(&w.arena);
}
