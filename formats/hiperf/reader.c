#include "formats/hiperf/reader.h"

#include "core/base/text.h"
#include "formats/hiperf/features.h"
#include "formats/perfdata/read/events.h"

#include <inttypes.h>

enum { SYSMGR_PID = 2 };

struct reader {
    struct pc_perfdata_reader base;
    struct pc_hiperf_features features;
    struct pc_strings names;
    struct pc_map name_of_thread;
    pc_u64_vec merged_bases; // Where a merged library begins, for each thread that mapped one.
    struct pc_map merged_base_rows;
    struct pc_buffer text, expanded;
};

/** Parts of the HongMeng kernel are processes (ThreadManager::IsKernelThread in hiperf's thread_manager.cpp).
 */
static bool is_kernel_process(const struct reader *r, int32_t pid) {
    return r->features.is_hongmeng && pid > 0 && (pid == SYSMGR_PID || pid == r->features.devhost_pid);
}

/* ---- Samples ---- */

static uint64_t context_of(uint64_t context) {
    return context == PC_CONTEXT_KERNEL || context == PC_CONTEXT_USER ? context : PC_CONTEXT_EITHER;
}

static void add_context(struct reader *r, const struct pc_wire_sample *wire, size_t part, uint64_t context) {
    int32_t owner =
        part < wire->servers.size / 8 ? (int32_t)pc_load_le64(wire->servers.data + 8 * part) : wire->pid;
    pc_buffer_le64(&r->base.chain, context);
    if (is_kernel_process(r, owner) || (owner != wire->pid && context != PC_CONTEXT_KERNEL)) {
        pc_buffer_le64(&r->base.chain, PC_CONTEXT_SERVER);
        pc_buffer_le64(&r->base.chain, (uint32_t)owner);
    }
}

/** The chain with each part's owner spelled out: the first server owns it from entry 0, the next from the
 *  next context, and so on (PerfRecordSample::GetServerPidof in hiperf's perf_event_record.cpp). */
static struct pc_bytes with_servers(struct reader *r, const struct pc_wire_sample *wire,
                                    struct pc_bytes chain) {
    r->base.chain.size = 0;
    size_t part = 0;
    add_context(r, wire, part, PC_CONTEXT_EITHER);
    for (size_t at = 0; at < chain.size; at += 8) {
        uint64_t entry = pc_load_le64(chain.data + at);
        if (entry < PC_CONTEXT_FIRST)
            pc_buffer_le64(&r->base.chain, entry);
        else
            add_context(r, wire, at ? ++part : 0, context_of(entry));
    }
    if (chain.size == 0)
        pc_buffer_le64(&r->base.chain, wire->ip);
    return pc_ok(r->base.job->ctx) ? pc_buffer_view(&r->base.chain) : chain;
}

/** The chain's first frame is the leaf, and the sample's mode is not consulted (SymbolicRecord in hiperf's
 *  callstack_processor.cpp). */
static void set_stack(struct pc_sample_event *sample, struct pc_bytes chain) {
    sample->leaf_context = PC_CONTEXT_EITHER;
    for (size_t at = 0; at < chain.size; at += 8) {
        uint64_t entry = pc_load_le64(chain.data + at);
        if (entry == PC_CONTEXT_SERVER && at + 8 < chain.size) {
            at += 8;
            sample->leaf_server = (int32_t)pc_load_le64(chain.data + at);
        } else if (entry >= PC_CONTEXT_FIRST) {
            sample->leaf_context = context_of(entry);
            sample->leaf_server = 0;
        } else if (entry >= 2) {
            sample->leaf = entry;
            sample->callers = pc_bytes_after(chain, at + 8);
            return;
        }
    }
    if (chain.size && !sample->payload.dump.stack.size)
        sample->leaf_context = 0;
}

/** From the sample, or by its id from the stack table. False if damage has taken that stack. */
static bool find_chain(struct reader *r, const struct pc_record *record, struct pc_sample_event *sample,
                       struct pc_bytes *out) {
    const struct pc_wire_sample *wire = &r->base.records.sample;
    *out = wire->chain;
    if (!pc_wire_sample_has_stack_id(wire, record->bytes))
        return true;
    // The table lies at the end of the file. If that was cut off, the ip is all there is, and it is still the
    // leaf.
    if (r->base.container->is_cut && !r->features.stack_table.present) {
        sample->cut_short = true;
        return true;
    }
    r->expanded.size = 0;
    uint64_t stack_id = pc_load_le64(record->bytes.data + wire->used_bytes);
    bool is_whole = pc_stack_table_expand(&r->features.stack_table, wire->pid, stack_id, &r->expanded);
    if (!is_whole) {
        PC_DAMAGE(r->base.container, record->offset,
                  "a sample's stack is not in the stack table, or runs in a circle");
        r->base.samples_in_doubt++;
    }
    *out = pc_buffer_view(&r->expanded);
    pc_expand_if_large(r->base.job->ctx, out->size);
    return is_whole;
}

static bool read_sample(struct reader *r, const struct pc_record *record, struct pc_event *out) {
    const struct pc_wire_sample *wire = &r->base.records.sample;
    pc_perfdata_sample(&r->base, record, wire, out);
    if (wire->read.size)
        out->sample.payload.counters = pc_perfdata_counters(&r->base, wire);
    // With `-s dwarf`, hiperf replaces the dump by the addresses that its unwinder found, which lie within
    // the calls (PerfRecordSample::ReplaceWithCallStack in its perf_event_record.cpp).
    out->sample.user_callers_point_into_call =
        r->base.container->attrs.at[wire->attr].sample_type & PC_FIELD_STACK_USER && wire->stack.size == 0;
    struct pc_bytes chain;
    if (!find_chain(r, record, &out->sample, &chain))
        return false;
    if (wire->servers.size || is_kernel_process(r, wire->pid))
        chain = with_servers(r, wire, chain);
    set_stack(&out->sample, chain);
    return true;
}

/* ---- Mappings and names; each function returns false for a record that hiperf ignores ---- */

/** hiperf drops many mappings by their name (VirtualThread::CreateMapItem in its virtual_thread.cpp, which
 * asks DfxMaps::IsLegalMapItem of OpenHarmony's faultloggerd). */
static bool is_kept(struct pc_bytes path) {
    if (pc_hiperf_is_script(path) || pc_bytes_ends(path, "[vdso]") || pc_bytes_ends(path, "[shmm]") ||
        pc_bytes_starts(path, "[anon:ARKWEB_JIT"))
        return true;
    return path.size && !pc_text_contains(path, ":") && !pc_bytes_starts(path, "[") &&
           !pc_bytes_starts(path, "/dev/") && !pc_bytes_starts(path, "//anon") && !pc_bytes_ends(path, "]") &&
           !pc_bytes_ends(path, ".ttf") && !pc_bytes_ends(path, ".ai");
}

/** A merged library's symbols count from its first mapping, which is not executable
 *  (VirtualThread::CreateMapItem in hiperf's virtual_thread.cpp). */
static void set_merged_base(struct reader *r, struct pc_event *event) {
    struct pc_arena *arena = &r->base.arena;
    uint32_t row = pc_map_get(&r->merged_base_rows, (uint32_t)event->tid, 0);
    if (!row && event->map.pgoff == 0 && !event->map.executable &&
        PC_VEC_PUSH(arena, &r->merged_bases, event->map.start)) {
        row = (uint32_t)r->merged_bases.count;
        pc_map_put(arena, &r->merged_base_rows, (uint32_t)event->tid, 0, row);
    }
    event->map.has_symbol_base = true;
    event->map.symbol_base = row ? r->merged_bases.at[row - 1] : 0;
}

/** As the two UpdateFromRecord for mappings in hiperf's record_processor.cpp. */
static bool adjust_map(struct reader *r, const struct pc_record *record, struct pc_event *event) {
    struct pc_map_event *map = &event->map;
    bool is_old_form = record->type == PC_RECORD_MMAP;
    map->kernel = is_old_form && record->misc & 1 && !is_kernel_process(r, event->pid);
    if (map->kernel) {
        map->underlay = true; // The first one wins (KernelSymbolResolver::Resolve in symbol_manager.cpp).
        return map->start != UINT64_MAX; // The last record of a file maps the kernel there.
    }
    map->kind = PC_MODULE_NATIVE;
    if (is_old_form && is_kernel_process(r, event->pid)) {
        event->tid = event->pid;
    } else if (is_old_form && pc_bytes_starts(map->path, "/data/storage")) {
        // The path is inside the app's sandbox (NeedAdaptSandboxPath in utilities.cpp).
        r->text.size = 0;
        pc_buffer_printf(&r->text, "/proc/%" PRIu32 "/root", (uint32_t)event->pid);
        pc_buffer_bytes(&r->text, map->path);
        map->path = pc_buffer_view(&r->text);
    }
    if (pc_hiperf_is_merged_library(map->path))
        set_merged_base(r, event);
    map->executable = true; // Some builds write garbage for `prot`.
    return is_kept(map->path);
}

/** The kernel's 15 bytes must not replace a whole name that ends in them (ThreadManager::UpdateThread in
 *  hiperf's thread_manager.cpp). */
static bool adjust_comm(struct reader *r, const struct pc_event *event) {
    struct pc_bytes name = event->comm.name;
    struct pc_bytes known =
        pc_strings_get(&r->names, pc_map_get(&r->name_of_thread, (uint32_t)event->tid, 0));
    if (name.size <= known.size && pc_bytes_equal(pc_bytes_after(known, known.size - name.size), name))
        return false;
    return pc_map_put(&r->base.arena, &r->name_of_thread, (uint32_t)event->tid, 0,
                      pc_strings_intern(&r->base.arena, &r->names, name));
}

static bool read_record(struct reader *r, const struct pc_record *record, struct pc_event *out) {
    if (record->type == PC_RECORD_SAMPLE) {
        bool has_event = !r->base.records.sample.unknown_id;
        r->base.samples_of_no_event += !has_event;
        return has_event && read_sample(r, record, out);
    }
    if (!pc_perfdata_event(&r->base, record, out))
        return false;
    if (out->kind == PC_EVENT_MAP)
        return adjust_map(r, record, out);
    // hiperf's tools skip a fork (RecordProcessor::UpdateFromRecord in its record_processor.cpp). The
    // recorder
    // writes the name and the mappings of each thread and process when it first meets them.
    if (out->kind == PC_EVENT_FORK) {
        out->fork.changes_nothing = true;
        out->fork.copies_mappings = false;
    }
    return out->kind != PC_EVENT_COMM || adjust_comm(r, out);
}

static bool next(struct pc_recording_reader *api, struct pc_event *out) {
    struct reader *r = pc_perfdata_reader_of(api);
    for (struct pc_record record; pc_records_next(&r->base.records, &record);) {
        if (read_record(r, &record, out)) {
            pc_perfdata_mark_gap(&r->base, record.gaps_before, out);
            return true;
        }
    }
    return false;
}

struct pc_recording_reader *pc_hiperf_open_reader(struct pc_job *job, struct pc_source *source) {
    struct reader *r = (struct reader *)pc_perfdata_open(job, source, PC_DIALECT_HIPERF, sizeof *r);
    if (!r)
        return NULL;
    r->base.api.next = next;
    r->text.arena = r->expanded.arena = &r->base.arena;
    struct pc_recording *recording = &r->base.recording;
    recording->metadata.text[PC_META_RECORDER] = "hiperf";
    pc_hiperf_read_features(&r->base, &r->features);
    recording->quirks = (struct pc_quirks){.unknown_context = PC_CONTEXT_EITHER,
                                           .callers_point_into_call = r->features.is_hongmeng,
                                           .callers_may_be_return_addresses = r->features.is_hongmeng,
                                           .low_addresses_are_padding = true,
                                           .sizeless_symbols_extend = true,
                                           .first_stored_alias_wins = true,
                                           .stored_names_are_demangled = true,
                                           .script_names_hold_position = true};
    return pc_perfdata_opened(&r->base);
}
