// Writes the records in simpleperf's order: meta info, samples and switches, totals, files, threads.
#include "formats/report_sample/report_sample.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "core/view/display.h"
#include "core/view/replay.h"
#include "formats/report_proto/framing.h"
#include "proto/report_sample.pb-c.h"

enum { RECORD_SAMPLE = 1, SAMPLE_CALLCHAIN = 3 }; // Field numbers.

typedef PC_VEC(ProtobufCBinaryData) text_vec;

struct file {
    uint32_t path;
    text_vec names, mangled;
};

/** All that the format can say of a tid. */
struct thread {
    struct pc_thread last;
    uint64_t samples; // Under that name.
};

struct writer {
    struct pc_replay replay;
    struct pc_profile *profile;
    struct pc_buffer *out;
    struct pc_arena arena;
    struct pc_display display;
    pc_u32_vec rows;
    struct pc_buffer scratch;

    uint32_t *event_ids; // For each of the profile's events, its index in the trace.
    PC_VEC(struct file) files;
    PC_VEC(struct thread) threads;
    struct pc_map file_by_module, symbol_by_row, thread_by_tid; // To an index plus 1.
    size_t next_switch;
    uint64_t samples, misnamed_samples;
};

/** As simpleperf has its texts: valid UTF-8 without a NUL. It lasts as long as the writer. */
static ProtobufCBinaryData text_of(struct writer *w, struct pc_bytes text) {
    if (pc_utf8_is_valid(text) && pc_bytes_until_nul(text).size == text.size)
        return pc_protobuf_binary(text);
    struct pc_buffer mended = {.arena = &w->arena};
    pc_text_utf8(&mended, text);
    for (size_t i = 0; i < mended.size; i++)
        mended.data[i] = mended.data[i] ? mended.data[i] : '?';
    return pc_protobuf_binary(pc_buffer_view(&mended));
}

static ProtobufCBinaryData name_of(struct writer *w, uint32_t string) {
    return text_of(w, string ? pc_profile_text(w->profile, string) : pc_bytes_str("unknown"));
}

static bool set_metadata(struct writer *w, enum pc_metadata_key key, ProtobufCBinaryData *out) {
    const char *text = w->profile->inputs.at[0].metadata.text[key];
    *out = text_of(w, pc_bytes_str(text));
    return text != NULL;
}

/** Whether a reader has yet to work out the time off the CPU. */
static bool offcpu_is_unweighted(const struct pc_profile *profile) {
    bool any_switch_out = false;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        if (profile->timeline.at[i].flags & PC_SAMPLE_OFF_CPU)
            return false;
        any_switch_out = any_switch_out || pc_event_is_switch_out(profile, profile->timeline.at[i].event);
    }
    return any_switch_out && profile->inputs.at[0].metadata.offcpu != PC_OFFCPU_NOT_TRACED;
}

static void add_event(struct writer *w, text_vec *names, uint32_t event) {
    w->event_ids[event] = (uint32_t)names->count;
    PC_VEC_PUSH(&w->arena, names, name_of(w, w->profile->events.at[event].name));
}

static void write_meta(struct writer *w) {
    text_vec events = {0};
    // Transforms leave events without samples behind, even under the name of another.
    bool *sampled = pc_arena_array(&w->arena, w->profile->events.count, sizeof *sampled);
    for (size_t i = 0; sampled && i < w->profile->timeline.count; i++)
        sampled[w->profile->timeline.at[i].event] = true;
    if (w->profile->main_event) // Viewers take the first for the one that measures the CPU.
        add_event(w, &events, w->profile->main_event);
    for (uint32_t event = 1; sampled && event < w->profile->events.count; event++)
        if (sampled[event] && event != w->profile->main_event)
            add_event(w, &events, event);
    Pc__Trace__Meta meta = PC__TRACE__META__INIT;
    meta.event_type = events.at;
    meta.n_event_type = events.count;
    meta.has_app_package_name = set_metadata(w, PC_META_APP, &meta.app_package_name);
    meta.has_app_type = set_metadata(w, PC_META_APP_TYPE, &meta.app_type);
    meta.has_android_sdk_version = set_metadata(w, PC_META_SDK_VERSION, &meta.android_sdk_version);
    meta.has_android_build_type = set_metadata(w, PC_META_OS_BUILD_TYPE, &meta.android_build_type);
    meta.has_trace_offcpu = true;
    meta.trace_offcpu = offcpu_is_unweighted(w->profile);
    Pc__Trace__Record record = PC__TRACE__RECORD__INIT;
    record.meta = &meta;
    pc_protobuf_pack_sized(w->out, &record.base);
}

/** NULL if the context failed. */
static struct file *file_of(struct writer *w, uint32_t module) {
    uint32_t row = pc_map_get(&w->file_by_module, module, 0);
    if (!row &&
        PC_VEC_PUSH(&w->arena, &w->files, (struct file){.path = w->profile->modules.at[module].path})) {
        row = (uint32_t)w->files.count;
        pc_map_put(&w->arena, &w->file_by_module, module, 0, row);
    }
    return row ? &w->files.at[row - 1] : NULL;
}

/** -1 for a row without a symbol. */
static int32_t symbol_of(struct writer *w, struct file *file, uint32_t row) {
    uint32_t symbol = pc_map_get(&w->symbol_by_row, row, 0);
    struct pc_function function = w->profile->functions.at[w->display.rows.at[row].function];
    if (!symbol && function.name) {
        PC_VEC_PUSH(&w->arena, &file->names, name_of(w, function.name));
        PC_VEC_PUSH(&w->arena, &file->mangled,
                    name_of(w, function.system_name ? function.system_name : function.name));
        symbol = (uint32_t)file->names.count;
        pc_map_put(&w->arena, &w->symbol_by_row, row, 0, symbol);
    }
    return (int32_t)symbol - 1;
}

static Pc__Trace__Frame__Execution execution_of(const struct pc_profile *profile,
                                                const struct pc_frame *frame) {
    uint32_t kind = profile->modules.at[pc_frame_module(profile, frame)].kind;
    if (kind == PC_MODULE_JAVA_JIT || frame->flags & PC_FRAME_MERGED_JIT)
        return PC__TRACE__FRAME__EXECUTION__JIT;
    return kind == PC_MODULE_DEX ? PC__TRACE__FRAME__EXECUTION__INTERPRETED
                                 : PC__TRACE__FRAME__EXECUTION__NATIVE;
}

/** The address that simpleperf looks up (ThreadTree::FindSymbol in thread_tree.cpp): as `nm` shows it, or the
 *  run-time address for the kernel and for generated code. Its callers lie within their calls. */
static uint64_t vaddr_in_file(const struct writer *w, const struct pc_frame *frame) {
    uint32_t kind = w->profile->modules.at[pc_frame_module(w->profile, frame)].kind;
    bool by_address = kind == PC_MODULE_KERNEL || kind == PC_MODULE_JAVA_JIT || kind == PC_MODULE_JIT;
    uint64_t vaddr = by_address ? frame->address : pc_frame_vaddr(w->profile, frame);
    return w->replay.job->plan.exact_names ? vaddr : vaddr - (frame->address - pc_frame_instruction(frame));
}

/** An inlined function is a frame of its own, at the same address. */
static void encode_frame(struct pc_replay *replay, uint32_t id, struct pc_buffer *out) {
    struct writer *w = PC_OUTER(replay, struct writer, replay);
    w->rows.count = 0;
    pc_display_add_frame(&w->display, id, &w->rows);
    const struct pc_frame *frame = &w->profile->frames.at[id];
    struct file *file = file_of(w, pc_frame_module(w->profile, frame));
    if (!file || !pc_ok(w->arena.ctx))
        return;
    Pc__Trace__Frame entry = PC__TRACE__FRAME__INIT;
    entry.has_vaddr_in_file = entry.has_file_id = entry.has_symbol_id = true;
    entry.vaddr_in_file = vaddr_in_file(w, frame);
    entry.file_id = (uint32_t)(file - w->files.at);
    entry.execution_type = execution_of(w->profile, frame);
    entry.has_execution_type = entry.execution_type != PC__TRACE__FRAME__EXECUTION__NATIVE;
    for (size_t i = w->rows.count; i-- > 0;) {
        entry.symbol_id = symbol_of(w, file, w->rows.at[i]);
        pc_protobuf_pack_field(out, SAMPLE_CALLCHAIN, &entry.base);
    }
}

/** Remembers the thread of `samples` more samples, and returns its tid. */
static int32_t use_thread(struct writer *w, uint32_t id, uint64_t samples) {
    struct pc_thread now = pc_replay_thread(w->profile, id);
    uint32_t row = pc_map_get(&w->thread_by_tid, (uint32_t)now.tid, 0);
    if (!row) {
        if (PC_VEC_PUSH(&w->arena, &w->threads, (struct thread){.last = now, .samples = samples}))
            pc_map_put(&w->arena, &w->thread_by_tid, (uint32_t)now.tid, 0, (uint32_t)w->threads.count);
    } else if (samples > 0) {
        struct thread *thread = &w->threads.at[row - 1];
        bool same = thread->last.name == now.name && thread->last.pid == now.pid;
        w->misnamed_samples += same ? 0 : thread->samples;
        *thread = (struct thread){.last = now, .samples = samples + (same ? thread->samples : 0)};
    }
    return now.tid;
}

static void write_switches_before(struct writer *w, uint64_t time_ns) {
    for (; w->next_switch < w->profile->switches.count && pc_sink_step(w->replay.sink); w->next_switch++) {
        const struct pc_switch *change = &w->profile->switches.at[w->next_switch];
        if (change->time_ns >= time_ns)
            return;
        Pc__Trace__Switch message = PC__TRACE__SWITCH__INIT;
        message.has_switch_on = message.has_time = message.has_thread_id = true;
        message.switch_on = !change->out;
        message.time = change->time_ns;
        message.thread_id = (uint32_t)use_thread(w, change->thread, 0);
        Pc__Trace__Record record = PC__TRACE__RECORD__INIT;
        record.context_switch = &message;
        pc_protobuf_pack_sized(w->out, &record.base);
    }
}

/** Packed fields can be joined, so a frame is packed only once, however many samples have it. */
static void write_sample(struct pc_replay *replay, const struct pc_sample *sample, struct pc_bytes stack) {
    struct writer *w = PC_OUTER(replay, struct writer, replay);
    write_switches_before(w, sample->time_ns);
    Pc__Trace__Sample message = PC__TRACE__SAMPLE__INIT;
    message.has_time = message.has_thread_id = message.has_event_count = message.has_event_type_id = true;
    message.time = sample->time_ns;
    message.thread_id = use_thread(w, sample->thread, 1);
    message.event_count = (uint64_t)sample->period;
    message.event_type_id = w->event_ids[sample->event];
    w->scratch.size = 0;
    pc_protobuf_pack(&w->scratch, &message.base);

    size_t size = w->scratch.size + stack.size;
    uint8_t key[1 + PC_VARINT_MAX_BYTES] = {RECORD_SAMPLE << 3 | PC_WIRE_BYTES};
    size_t key_size = (size_t)(pc_varint_store(key + 1, size) - key);
    pc_buffer_le32(w->out, (uint32_t)(key_size + size));
    pc_buffer_add(w->out, key, key_size);
    pc_buffer_bytes(w->out, pc_buffer_view(&w->scratch));
    pc_buffer_bytes(w->out, stack);
    w->samples++;
}

static void write_totals(struct writer *w) {
    Pc__Trace__Totals totals = PC__TRACE__TOTALS__INIT;
    totals.has_sample_count = totals.has_lost_count = true;
    totals.sample_count = w->samples;
    for (size_t i = 0; i < w->profile->inputs.count; i++)
        totals.lost_count = pc_saturating_add(totals.lost_count, w->profile->inputs.at[i].samples_lost);
    Pc__Trace__Record record = PC__TRACE__RECORD__INIT;
    record.totals = &totals;
    pc_protobuf_pack_sized(w->out, &record.base);
}

static void write_file(struct writer *w, uint32_t id) {
    const struct file *file = &w->files.at[id];
    Pc__Trace__File message = PC__TRACE__FILE__INIT;
    message.has_id = message.has_path = true;
    message.id = id;
    message.path = name_of(w, file->path);
    message.symbol = file->names.at;
    message.n_symbol = file->names.count;
    message.mangled_symbol = file->mangled.at;
    message.n_mangled_symbol = file->mangled.count;
    Pc__Trace__Record record = PC__TRACE__RECORD__INIT;
    record.file = &message;
    pc_protobuf_pack_sized(w->out, &record.base);
}

static void write_thread(struct writer *w, struct pc_thread thread) {
    Pc__Trace__Thread message = PC__TRACE__THREAD__INIT;
    message.has_thread_id = message.has_process_id = message.has_thread_name = true;
    message.thread_id = (uint32_t)thread.tid;
    message.process_id = (uint32_t)(thread.pid == PC_NO_ID ? thread.tid : thread.pid);
    message.thread_name = name_of(w, thread.name);
    Pc__Trace__Record record = PC__TRACE__RECORD__INIT;
    record.thread = &message;
    pc_protobuf_pack_sized(w->out, &record.base);
}

static void write_records(struct writer *w, struct pc_sink *sink) {
    pc_buffer_str(w->out, PC_REPORT_SAMPLE_MAGIC);
    pc_buffer_le16(w->out, PC_EXPORT_VERSION);
    write_meta(w);
    pc_replay_run(&w->replay);
    write_switches_before(w, UINT64_MAX);
    write_totals(w);
    for (uint32_t i = 0; i < w->files.count && pc_sink_step(sink); i++)
        write_file(w, i);
    for (size_t i = 0; i < w->threads.count && pc_sink_step(sink); i++)
        write_thread(w, w->threads.at[i].last);
    pc_buffer_le32(w->out, 0);
}

void pc_report_sample_write(struct pc_job *job, struct pc_sink *sink) {
    struct writer w = {.profile = job->profile, .out = &sink->out, .arena = {.ctx = job->ctx}};
    pc_replay_init(&w.replay, job, sink, &w.arena, encode_frame, write_sample);
    pc_display_init(&w.display, job, &w.arena, PC_DISPLAY_SYMBOLS);
    w.scratch.arena = &w.arena;
    w.event_ids = pc_arena_array(&w.arena, job->profile->events.count, sizeof *w.event_ids);
    if (w.event_ids)
        write_records(&w, sink);
    if (w.misnamed_samples > 0)
        pc_report_note(job->report, PC_NOTE_DEGRADED, "thread-names", w.misnamed_samples,
                       "samples shown under a later name of their thread, as report-sample holds only one");
    pc_arena_release(&w.arena);
}
