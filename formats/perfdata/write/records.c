#include "formats/perfdata/write/records.h"

#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/metadata.h"

enum {
    WORD = 8,
    MAX_RECORD_BYTES = PC_RECORD_MAX_BYTES / WORD * WORD,
    MAX_THREAD_NAME_BYTES = 1000,
    RECORDS_PER_ROUND = 4096,
    MAP_PRIVATE_FLAG = 2,
};

static void write_pair(struct pc_buffer *out, int32_t first, int32_t second) {
    pc_buffer_le64(out, (uint32_t)first | (uint64_t)(uint32_t)second << 32);
}

static void write_cpu(const struct pc_perfdata_writer *w, struct pc_buffer *out, int32_t cpu) {
    if (w->sample_type & PC_FIELD_CPU)
        write_pair(out, cpu == PC_NO_ID ? 0 : cpu, 0);
}

struct sample_id {
    struct pc_placed_thread thread;
    uint64_t time_ns;
    int32_t cpu;
};

static void end_with_sample_id(const struct pc_perfdata_writer *w, struct pc_buffer *out, size_t start,
                               struct sample_id id) {
    pc_write_padding(out, start, WORD);
    if (w->dialect->has_sample_id) {
        write_pair(out, id.thread.pid, id.thread.tid);
        pc_buffer_le64(out, id.time_ns);
        if (w->sample_type & PC_FIELD_ID)
            pc_buffer_le64(out, pc_written_id(w->attrs.at[0]));
        write_cpu(w, out, id.cpu);
        if (w->sample_type & PC_FIELD_IDENTIFIER)
            pc_buffer_le64(out, pc_written_id(w->attrs.at[0]));
    }
    pc_write_record_size(out, start);
}

/* ---- Order ----
 *
 * perf sorts records by time, and the others go by the order of the file. To make perf follow the file too,
 * names and mappings have time 0, which it applies at once (ordered_events__queue in ordered-events.c).
 * Before them come two FINISHED_ROUND records, which make it deliver all that it has queued
 * (__ordered_events__flush). */

static void end_round(struct pc_perfdata_writer *w) {
    pc_write_record_end(w->out, pc_write_record(w->out, PC_RECORD_FINISHED_ROUND, 0));
    w->unflushed = 0;
}

static void empty_queue(struct pc_perfdata_writer *w) {
    if (w->queued) {
        end_round(w);
        end_round(w);
    }
    w->queued = false;
}

static void count_timed_record(struct pc_perfdata_writer *w) {
    w->queued = w->dialect->sorts_by_time;
    if (w->queued && ++w->unflushed == RECORDS_PER_ROUND)
        end_round(w);
}

/* ---- Names and mappings ---- */

static struct sample_id at_once(const struct pc_setup *setup) {
    return (struct sample_id){.thread = {.pid = setup->pid, .tid = setup->tid}};
}

static void write_kernel_space_map(const struct pc_perfdata_writer *w, struct pc_buffer *out,
                                   const char *path, struct pc_kernel_mapping mapping) {
    struct sample_id id = {.thread.pid = w->dialect->kernel_pid};
    size_t start = pc_write_record(out, PC_RECORD_MMAP, PC_MISC_KERNEL);
    write_pair(out, id.thread.pid, id.thread.tid);
    pc_buffer_le64(out, mapping.start);
    pc_buffer_le64(out, mapping.end - mapping.start);
    pc_buffer_le64(out, mapping.pgoff);
    pc_buffer_str(out, path);
    pc_write_cstring(out, pc_bytes_str(mapping.anchor));
    end_with_sample_id(w, out, start, id);
}

struct pc_kernel_mapping pc_written_kernel(const struct pc_perfdata_writer *w) {
    struct pc_address_range range = pc_layout_kernel(&w->synthesizer.layout);
    struct pc_kernel_mapping mapping = {.start = range.start, .end = range.end};
    if (w->dialect->fit_kernel)
        w->dialect->fit_kernel(w, &mapping);
    return mapping;
}

void pc_write_kernel_mapping(const struct pc_perfdata_writer *w, struct pc_buffer *out) {
    write_kernel_space_map(w, out, PC_KERNEL_PATH, pc_written_kernel(w));
}

static void write_map(struct pc_perfdata_writer *w, const struct pc_setup *setup) {
    const struct pc_placed_file *file = &pc_written_files(w)->rows.at[setup->file];
    struct pc_buffer *out = w->out;
    if (file->space != PC_SPACE_USER) {
        write_kernel_space_map(
            w, out, file->path,
            (struct pc_kernel_mapping){.start = setup->start, .end = setup->end, .anchor = ""});
        return;
    }
    // In pipe mode there is no feature BUILD_ID at the end, so each mapping carries its own.
    struct pc_build_id id = w->file.form.piped
                                ? pc_build_id_of(pc_profile_text(w->job->profile, file->build_id))
                                : (struct pc_build_id){0};
    bool data = !setup->executable && !file->by_address;
    unsigned misc = PC_MISC_USER | (id.size ? PC_MISC_MMAP_BUILD_ID : 0) | (data ? PC_MISC_MMAP_DATA : 0);
    size_t start = pc_write_record(out, PC_RECORD_MMAP2, misc);
    write_pair(out, setup->pid, setup->tid);
    pc_buffer_le64(out, setup->start);
    pc_buffer_le64(out, setup->end - setup->start);
    pc_buffer_le64(out, setup->pgoff);
    pc_buffer_le32(out, id.size);
    pc_buffer_add(out, id.bytes, sizeof id.bytes);
    pc_buffer_le32(out, PC_PROT_READ | (data ? 0U : PC_PROT_EXEC) |
                            (file->kind == PC_MODULE_JAVA_JIT ? w->dialect->java_jit_prot : 0));
    pc_buffer_le32(out, MAP_PRIVATE_FLAG);
    pc_write_cstring(out, pc_bytes_str(file->path));
    end_with_sample_id(w, out, start, at_once(setup));
}

static struct pc_bytes thread_name(const struct pc_perfdata_writer *w, uint32_t name) {
    struct pc_bytes text = pc_bytes_until_nul(pc_profile_text(w->job->profile, name));
    return pc_bytes_first(text, MAX_THREAD_NAME_BYTES);
}

static void write_comm(struct pc_perfdata_writer *w, const struct pc_setup *setup, const char *suffix) {
    size_t start = pc_write_record(w->out, PC_RECORD_COMM, 0);
    write_pair(w->out, setup->pid, setup->tid);
    pc_buffer_bytes(w->out, thread_name(w, setup->name));
    pc_write_cstring(w->out, pc_bytes_str(suffix));
    end_with_sample_id(w, w->out, start, at_once(setup));
}

/** Where the target would ignore the new name, another one is written in between. */
static void write_name(struct pc_perfdata_writer *w, const struct pc_setup *setup) {
    struct pc_bytes name = thread_name(w, setup->name);
    struct pc_bytes previous = thread_name(w, setup->previous_name);
    if (w->dialect->ignores_suffix_names && previous.size > name.size &&
        pc_bytes_equal(pc_bytes_after(previous, previous.size - name.size), name))
        write_comm(w, setup, pc_bytes_ends(name, "-") ? "+" : "-");
    write_comm(w, setup, "");
}

/** It has the source's time, so perf queues it. The queue is emptied around it, which keeps it in its place
 *  even among samples whose times step back. */
static void write_fork_or_exit(struct pc_perfdata_writer *w, const struct pc_setup *setup) {
    bool is_fork = setup->kind == PC_SETUP_FORK;
    // This bit tells perf not to copy the parent's mappings (machine__process_fork_event in machine.c).
    bool starts_empty =
        is_fork && w->dialect->id == PC_DIALECT_PERF && setup->pid != setup->ppid && !setup->copies_mappings;
    size_t start = pc_write_record(w->out, is_fork ? PC_RECORD_FORK : PC_RECORD_EXIT,
                                   starts_empty ? PC_MISC_FORK_EXEC : 0);
    write_pair(w->out, setup->pid, setup->ppid);
    write_pair(w->out, setup->tid, setup->ptid);
    pc_buffer_le64(w->out, setup->time_ns);
    struct sample_id id = at_once(setup);
    id.time_ns = setup->time_ns;
    end_with_sample_id(w, w->out, start, id);
    w->has_forks_or_exits = true;
    w->queued = w->dialect->sorts_by_time && setup->time_ns;
    empty_queue(w);
}

void pc_write_setup(struct pc_perfdata_writer *w) {
    pc_setup_vec *setup = &w->synthesizer.layout.setup;
    for (size_t i = 0; i < setup->count && pc_perfile_step(&w->file); i++) {
        if (setup->at[i].kind == PC_SETUP_MAP_KERNEL && !w->file.form.piped)
            continue; // A file has that mapping at its start.
        empty_queue(w);
        switch (setup->at[i].kind) {
        case PC_SETUP_MAP:
            write_map(w, &setup->at[i]);
            break;
        case PC_SETUP_MAP_KERNEL:
            pc_write_kernel_mapping(w, w->out);
            break;
        case PC_SETUP_NAME_THREAD:
            write_name(w, &setup->at[i]);
            break;
        case PC_SETUP_EXIT:
        case PC_SETUP_FORK:
            write_fork_or_exit(w, &setup->at[i]);
            break;
        }
    }
    setup->count = 0;
}

/* ---- Samples ---- */

bool pc_write_can_hold_dump(const struct pc_perfdata_writer *w, const struct pc_stack_dump *dump) {
    uint64_t mask = dump->abi == 1 ? dump->regs_mask & ~w->spare_regs : dump->regs_mask;
    return dump->abi && dump->stack.size && !dump->big_endian && w->stack_bytes && mask == w->regs_mask;
}

static void write_fixed_fields(struct pc_perfdata_writer *w, const struct pc_sample *sample,
                               const struct pc_placed_sample *placed) {
    struct pc_buffer *out = w->out;
    uint64_t id = pc_written_id(sample->event);
    if (w->sample_type & PC_FIELD_IDENTIFIER)
        pc_buffer_le64(out, id);
    pc_buffer_le64(out, placed->leaf);
    write_pair(out, placed->thread.pid, placed->thread.tid);
    pc_buffer_le64(out, sample->time_ns);
    if (w->sample_type & PC_FIELD_ID)
        pc_buffer_le64(out, id);
    if (w->sample_type & PC_FIELD_STREAM_ID)
        pc_buffer_le64(out, id);
    write_cpu(w, out, sample->cpu);
    pc_buffer_le64(out, (uint64_t)sample->period);
}

/** The running totals of all the events. */
static void write_counters(struct pc_perfdata_writer *w, const struct pc_sample *sample,
                           struct pc_bytes counters) {
    bool has_own = false;
    for (size_t at = 0; at + 2 * WORD <= counters.size; at += 2 * WORD) {
        uint64_t event = pc_load_le64(counters.data + at);
        has_own |= event == sample->event;
        if (event < w->events.count && w->events.at[event].read_along)
            w->events.at[event].total += pc_load_le64(counters.data + at + WORD);
        else
            w->left_out.counters += event != sample->event;
    }
    if (!w->group_size)
        return;
    if (!has_own)
        w->events.at[sample->event].total += (uint64_t)sample->period;
    pc_buffer_le64(w->out, w->group_size);
    pc_buffer_fill(w->out, 0, 2 * WORD); // Times enabled and running.
    for (size_t i = 0; i < w->group_size; i++) {
        pc_buffer_le64(w->out, pc_written_attr(w, i)->total);
        pc_buffer_le64(w->out, pc_written_id(w->attrs.at[i]));
    }
}

static size_t raw_field_bytes(size_t size) {
    return (sizeof(uint32_t) + size + WORD - 1) / WORD * WORD;
}

static void write_raw(struct pc_buffer *out, struct pc_bytes raw) {
    size_t start = out->size;
    pc_buffer_le32(out, (uint32_t)(raw_field_bytes(raw.size) - sizeof(uint32_t)));
    pc_buffer_bytes(out, raw);
    pc_write_padding(out, start, WORD);
}

/** `room` is for the stack's bytes. */
static void write_dump(struct pc_buffer *out, const struct pc_stack_dump *dump, size_t room) {
    if (!dump) {
        pc_buffer_fill(out, 0, 2 * WORD);
        return;
    }
    size_t size = PC_MIN(dump->stack.size, room);
    pc_buffer_le64(out, dump->abi);
    pc_buffer_bytes(out, dump->regs);
    pc_buffer_le64(out, (size + WORD - 1) / WORD * WORD);
    size_t start = out->size;
    pc_buffer_add(out, dump->stack.data, size);
    pc_write_padding(out, start, WORD);
    pc_buffer_le64(out, size);
}

/** A tracepoint's bytes, if the sample can have them. */
static struct pc_bytes raw_to_keep(struct pc_perfdata_writer *w, const struct pc_sample *sample,
                                   const struct pc_sample_payload *payload) {
    if (w->events.at[sample->event].has_fields && !payload->raw_big_endian &&
        payload->raw.size < MAX_RECORD_BYTES / 4)
        return payload->raw;
    w->left_out.fields +=
        payload->raw.size && w->job->profile->events.at[sample->event].counter.type == PC_ATTR_TRACEPOINT;
    return pc_bytes_of("", 0);
}

/** Returns the id of the chain if it is stored elsewhere, else 0. */
static uint64_t write_chain(struct pc_perfdata_writer *w, const struct pc_placed_sample *placed,
                            bool has_dump, size_t room) {
    struct pc_bytes chain = placed->chain;
    uint64_t stack_id = 0;
    if (!has_dump && w->dialect->store_chain)
        stack_id = w->dialect->store_chain(w, placed->thread.pid, chain);
    // Unwinding the dump gives the first user frame again, so the chain leaves it out. But a tool that does
    // not unwind would then not see it under a kernel stack.
    bool shows_user = w->dialect->host_never_unwinds && placed->in_kernel;
    if (has_dump && !shows_user && chain.size >= 2 * WORD &&
        pc_load_le64(chain.data + chain.size - 2 * WORD) == PC_CONTEXT_USER)
        chain.size -= 2 * WORD;
    if (stack_id)
        chain.size = 0;
    if (chain.size > room) {
        w->left_out.frames += (chain.size - room) / WORD;
        chain.size = room;
    }
    pc_buffer_le64(w->out, chain.size / WORD);
    pc_buffer_bytes(w->out, chain);
    return stack_id;
}

void pc_write_sample(struct pc_perfdata_writer *w, const struct pc_sample *sample,
                     const struct pc_placed_sample *placed, const struct pc_sample_payload *payload) {
    struct pc_buffer *out = w->out;
    size_t start = pc_write_record(out, PC_RECORD_SAMPLE, placed->in_kernel ? PC_MISC_KERNEL : PC_MISC_USER);
    write_fixed_fields(w, sample, placed);
    write_counters(w, sample, payload->counters);

    struct pc_bytes raw = raw_to_keep(w, sample, payload);
    struct pc_stack_dump kept = payload->dump;
    const struct pc_stack_dump *dump = pc_write_can_hold_dump(w, &kept) ? &kept : NULL;
    if (dump)
        kept.regs.size -= WORD * (size_t)__builtin_popcountll(kept.regs_mask & ~w->regs_mask);
    w->file.samples_with_stack_memory += dump != NULL;
    w->left_out.dumps += !dump && payload->dump.abi && payload->dump.stack.size;
    // The counts of the chain and of the dump, a stack id, and a word of the dump at least.
    size_t rest = 5 * WORD + raw_field_bytes(raw.size) + (dump ? dump->regs.size : 0);
    uint64_t stack_id = write_chain(w, placed, dump != NULL, MAX_RECORD_BYTES - (out->size - start) - rest);
    if (w->events.at[sample->event].has_fields)
        write_raw(out, raw);
    if (w->stack_bytes)
        write_dump(out, dump,
                   MAX_RECORD_BYTES - (out->size - start) - 3 * WORD - (dump ? dump->regs.size : 0));
    if (stack_id)
        pc_buffer_le64(out, stack_id);
    pc_write_record_size(out, start);
    count_timed_record(w);
}

void pc_write_switch(struct pc_perfdata_writer *w, const struct pc_change *change,
                     struct pc_placed_thread thread) {
    unsigned misc =
        (change->out ? PC_MISC_SWITCH_OUT : 0U) | (change->preempted ? PC_MISC_SWITCH_PREEMPTED : 0U);
    size_t start = pc_write_record(w->out, PC_RECORD_SWITCH, misc);
    end_with_sample_id(w, w->out, start,
                       (struct sample_id){.thread = thread, .time_ns = change->time_ns, .cpu = change->cpu});
    count_timed_record(w);
}

void pc_write_lost(struct pc_perfdata_writer *w, const struct pc_change *change) {
    bool listed = change->event < w->events.count && w->events.at[change->event].listed;
    size_t start = pc_write_record(w->out, PC_RECORD_LOST, 0);
    pc_buffer_le64(w->out, pc_written_id(listed ? change->event : w->attrs.at[0]));
    pc_buffer_le64(w->out, change->lost_samples);
    end_with_sample_id(w, w->out, start, (struct sample_id){.time_ns = change->time_ns, .cpu = change->cpu});
    count_timed_record(w);
}
