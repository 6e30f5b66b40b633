#include "formats/simpleperf/reader.h"

#include "core/base/sort.h"
#include "core/base/text.h"
#include "formats/perfdata/read/events.h"
#include "formats/perfdata/read/features.h"
#include "formats/simpleperf/event_names.h"
#include "formats/simpleperf/features.h"

enum { PAGE_MASK = 4095 };

/** Pages that hold the symbols of a perf-PID.map. No record maps them: simpleperf does that when it first
 * meets the process (ThreadTree::AddThreadMapsForDsoSymbols in its thread_tree.cpp). */
struct symbol_pages {
    int32_t pid;
    const char *path;
    uint64_t start, last;
};

struct reader {
    struct pc_perfdata_reader base;

    struct pc_source *init_map; // NULL once its records are read, or if there are none.
    struct pc_records init_records;

    PC_VEC(struct symbol_pages) pages; // Grouped by pid.
    struct pc_map first_pages;       // By pid: the row plus 1, or past the end once a fork has renewed them.
    size_t next_pages, end_of_pages; // Those that are due.

    uint64_t failed_unwind_ns; // The time of the next sample whose unwinding failed.
};

/* ---- Symbol maps ---- */

static bool pid_of_symbol_map(const char *path, int32_t *out) {
    struct pc_bytes name = pc_text_basename(pc_bytes_str(path));
    struct pc_bytes digits = pc_bytes_after(name, strlen("perf-"));
    uint64_t pid = 0;
    bool fits = strlen(path) <= PC_LONGEST_PATH_BYTES && pc_bytes_starts(name, "perf-") &&
                pc_text_number(pc_text_split(&digits, '.'), 10, &pid) && pid <= INT32_MAX;
    *out = (int32_t)pid;
    return fits;
}

static void add_pages(struct reader *r, const struct pc_stored_file *file, int32_t pid) {
    struct pc_arena *arena = &r->base.arena;
    struct pc_keyed *ranges = pc_arena_resize(arena, NULL, file->symbols.count, sizeof *ranges);
    for (size_t i = 0; ranges && i < file->symbols.count; i++) {
        const struct pc_symbol *symbol = &file->symbols.at[i];
        ranges[i] = (struct pc_keyed){
            .key = symbol->address & ~(uint64_t)PAGE_MASK,
            .value = pc_saturating_add(symbol->address, PC_MAX(symbol->size, 1) - 1) | PAGE_MASK};
    }
    size_t first = r->pages.count;
    bool sorted = ranges && pc_sort_keyed(arena, ranges, file->symbols.count);
    for (size_t i = 0; sorted && i < file->symbols.count; i++) {
        size_t before = r->pages.count - 1;
        if (r->pages.count > first && ranges[i].key <= pc_saturating_add(r->pages.at[before].last, 1))
            r->pages.at[before].last = PC_MAX(r->pages.at[before].last, ranges[i].value);
        else
            PC_VEC_PUSH(arena, &r->pages,
                        (struct symbol_pages){
                            .pid = pid, .path = file->path, .start = ranges[i].key, .last = ranges[i].value});
    }
    pc_map_put(arena, &r->first_pages, (uint32_t)pid, 0, (uint32_t)first + 1);
    pc_arena_free(arena, ranges);
}

static void find_symbol_maps(struct reader *r) {
    const struct pc_recording *recording = &r->base.recording;
    for (size_t i = 0; i < recording->files.count && pc_ok(r->base.job->ctx); i++) {
        const struct pc_stored_file *file = recording->files.at[i];
        int32_t pid = 0;
        if (file->kind == PC_MODULE_JIT && pid_of_symbol_map(file->path, &pid))
            add_pages(r, file, pid);
    }
    r->end_of_pages = r->pages.count;
}

/** A fork replaces a process's mappings, these too. */
static void renew_pages(struct reader *r, int32_t pid) {
    uint32_t row = pc_map_get(&r->first_pages, (uint32_t)pid, 0);
    if (row == 0 || row > r->pages.count)
        return;
    r->next_pages = r->end_of_pages = row - 1;
    while (r->end_of_pages < r->pages.count && r->pages.at[r->end_of_pages].pid == pid)
        r->end_of_pages++;
    pc_map_put(&r->base.arena, &r->first_pages, (uint32_t)pid, 0, UINT32_MAX);
}

static void map_pages(const struct symbol_pages *pages, struct pc_event *out) {
    *out = (struct pc_event){.kind = PC_EVENT_MAP, .pid = pages->pid, .tid = pages->pid, .cpu = PC_NO_ID};
    out->map = (struct pc_map_event){.start = pages->start,
                                     .length = pc_saturating_add(pages->last - pages->start, 1),
                                     .pgoff = pages->start,
                                     .path = pc_bytes_str(pages->path),
                                     .kind = PC_MODULE_JIT,
                                     .executable = true};
}

/* ---- Records ---- */

/** The stack is the ip, then the chain without its first frame if that is the ip again
 *  (SampleRecord::GetCallChain in simpleperf's record.cpp). */
static void read_sample(struct reader *r, const struct pc_record *record, const struct pc_wire_sample *wire,
                        struct pc_event *out) {
    struct pc_sample_event *sample = &out->sample;
    pc_perfdata_sample(&r->base, record, wire, out);
    unsigned mode = record->misc & PC_MISC_MODE_MASK;
    uint64_t context =
        mode == PC_MISC_KERNEL || mode == PC_MISC_GUEST_KERNEL ? PC_CONTEXT_KERNEL : PC_CONTEXT_USER;
    sample->leaf_context = context;
    sample->callers = wire->chain;
    for (size_t at = 0; at < wire->chain.size; at += 8) {
        uint64_t entry = pc_load_le64(wire->chain.data + at);
        if (entry == PC_CONTEXT_KERNEL || entry == PC_CONTEXT_USER) {
            context = entry;
        } else if (entry < PC_CONTEXT_FIRST) {
            if (entry == wire->ip) {
                sample->leaf_context = context;
                sample->callers = pc_bytes_after(wire->chain, at + 8);
            }
            break;
        }
    }
    sample->cut_short = wire->time && wire->time == r->failed_unwind_ns;
    if (wire->read.size)
        sample->payload.counters = pc_perfdata_counters(&r->base, wire);
}

/** Returns false for an event that simpleperf ignores. */
static bool adjust_event(struct reader *r, const struct pc_record *record, struct pc_event *event) {
    // JIT code has its symbols at run-time addresses (ThreadTree::FindSymbol in simpleperf's
    // thread_tree.cpp).
    if (event->kind == PC_EVENT_MAP && pc_perfdata_map_prot(r->base.container, record) & PC_PROT_JIT) {
        event->map.kind = PC_MODULE_JAVA_JIT;
        event->map.executable = event->map.has_symbol_base = true;
    } else if (event->kind == PC_EVENT_FORK) {
        // An impossible fork is ignored, and any other copies the mappings (ThreadTree::ForkThread, there
        // too).
        if (event->tid == event->fork.ptid || (event->pid != event->tid && event->pid != event->fork.ppid))
            return false;
        event->fork.copies_mappings = true;
        if (event->pid != event->fork.ppid)
            renew_pages(r, event->pid);
    }
    return true;
}

/** KERNEL_SYMBOL and TRACING_DATA: a u32 size and that many bytes. */
static void read_blob(struct reader *r, const struct pc_record *record) {
    struct pc_recording *recording = &r->base.recording;
    struct pc_cursor body = pc_record_body(r->base.container, record);
    struct pc_bytes blob = pc_cursor_bytes(&body, pc_cursor_u32(&body));
    if (blob.size && record->type == PC_RECORD_KERNEL_SYMBOL) {
        pc_recording_edit(recording);
        blob.data = pc_arena_copy(&recording->arena, blob.data, blob.size);
        if (blob.data)
            recording->kallsyms = blob;
    } else if (blob.size) {
        pc_recording_edit(recording);
        body.failed = !pc_tracing_add(&r->base.arena, &r->base.tracing, blob);
        pc_simpleperf_name_events(&r->base, pc_bytes_str(""));
    }
    if (body.failed)
        PC_DAMAGE(r->base.container, record->offset, "%s broken",
                  record->type == PC_RECORD_KERNEL_SYMBOL ? "the kernel's symbols are"
                                                          : "the tracing data is");
}

static bool read_record(struct reader *r, const struct pc_records *records, const struct pc_record *record,
                        struct pc_event *out) {
    switch (record->type) {
    case PC_RECORD_SAMPLE:
        if (pc_perfdata_drop_if_id_is_damaged(&r->base, record, &records->sample))
            return false;
        read_sample(r, record, &records->sample, out);
        return true;
    case PC_RECORD_KERNEL_SYMBOL:
    case PC_RECORD_TRACING_DATA:
    case PC_RECORD_WIDE_TRACING_DATA:
        read_blob(r, record);
        return false;
    case PC_RECORD_UNWINDING_RESULT: {
        // It comes before its sample, with the same time (RecordCommand::KeepFailedUnwindingResult in
        // simpleperf's cmd_record.cpp).
        struct pc_cursor body = pc_record_body(r->base.container, record);
        uint64_t time_ns = pc_cursor_u64(&body);
        pc_cursor_u64(&body);
        r->failed_unwind_ns = pc_cursor_u64(&body) ? time_ns : 0;
        return false;
    }
    default:
        return pc_perfdata_event(&r->base, record, out) && adjust_event(r, record, out);
    }
}

static void close_init_map(struct reader *r) {
    pc_records_deinit(&r->init_records);
    pc_source_close(r->init_map);
    r->init_map = NULL;
}

static bool next(struct pc_recording_reader *api, struct pc_event *out) {
    struct reader *r = pc_perfdata_reader_of(api);
    if (r->next_pages < r->end_of_pages) {
        map_pages(&r->pages.at[r->next_pages++], out);
        return true;
    }
    struct pc_record record;
    while (r->init_map) {
        if (!pc_records_next(&r->init_records, &record))
            close_init_map(r);
        else if (record.type != PC_RECORD_SAMPLE && read_record(r, &r->init_records, &record, out))
            return true;
    }
    while (pc_records_next(&r->base.records, &record)) {
        if (read_record(r, &r->base.records, &record, out)) {
            pc_perfdata_mark_gap(&r->base, record.gaps_before, out);
            return true;
        }
    }
    return false;
}

static void close_reader(struct pc_recording_reader *api) {
    close_init_map(pc_perfdata_reader_of(api));
    pc_perfdata_close(api);
}

/** INIT_MAP holds records that apply before those of the data section (RecordFileReader::ReadInitMapFeature
 * in simpleperf's record_file_reader.cpp). */
static void open_init_map(struct reader *r) {
    const struct pc_feature_section *feature = pc_container_feature(r->base.container, PC_FEATURE_INIT_MAP);
    if (feature)
        r->init_map = pc_source_open(
            r->base.job->ctx,
            &(struct pc_input){.kind = PC_INPUT_MEMORY, .name = "INIT_MAP", .memory = feature->data});
    if (r->init_map)
        pc_records_init(&r->init_records, r->base.container, r->init_map, UINT64_MAX);
}

/** The kernel numbers events from 1, so an id of 0 has been wiped out. */
static void check_ids(struct pc_container *container) {
    if (container->attrs.count > 1 && pc_map_get(&container->attr_of_id, 0, 0)) {
        PC_DAMAGE(container, container->header.attrs.offset, "an attr's ids are zeros");
        container->has_lost_ids = true;
    }
}

struct pc_recording_reader *pc_simpleperf_open_reader(struct pc_job *job, struct pc_source *source) {
    struct reader *r = (struct reader *)pc_perfdata_open(job, source, PC_DIALECT_SIMPLEPERF, sizeof *r);
    if (!r)
        return NULL;
    r->base.api.next = next;
    r->base.api.close = close_reader;
    struct pc_recording *recording = &r->base.recording;
    recording->metadata.text[PC_META_RECORDER] = "simpleperf";
    recording->quirks = (struct pc_quirks){.callers_point_into_call = true,
                                           .threads_inherit_name = true,
                                           .modules_fall_back_to_kernel = true,
                                           .linker_prefix = true,
                                           .plt_is_one_symbol = true};
    check_ids(r->base.container);
    pc_simpleperf_name_events(&r->base, pc_simpleperf_read_features(&r->base));
    find_symbol_maps(r);
    open_init_map(r);
    return pc_perfdata_opened(&r->base);
}
