#include "core/symbols/jit.h"

#include "core/base/text.h"
#include "core/symbols/binary/listing.h"

struct pc_jit_process {
    bool map_tried, dump_tried;
    struct pc_table map;
    const char *dump_path; // As recorded, or NULL.
    struct pc_jitdump dump;
    size_t loads_given;
};

static struct pc_jit_process *find_process(const struct pc_jit *jit, int32_t pid) {
    uint32_t known = pc_map_get(&jit->by_pid, (uint32_t)pid, 0);
    return known ? &jit->processes.at[known - 1] : NULL;
}

static struct pc_jit_process *process_of(struct pc_jit *jit, struct pc_arena *arena, int32_t pid) {
    struct pc_jit_process *known = find_process(jit, pid);
    if (known || !PC_VEC_RESIZE(arena, &jit->processes, jit->processes.count + 1))
        return known;
    pc_map_put(arena, &jit->by_pid, (uint32_t)pid, 0, (uint32_t)jit->processes.count);
    return &jit->processes.at[jit->processes.count - 1];
}

/** The number in a file name such as perf-123.map, or 0. */
static int32_t pid_in_name(const char *path, const char *before, const char *after) {
    struct pc_bytes name = pc_text_basename(pc_bytes_str(path));
    if (!pc_bytes_starts(name, before) || !pc_bytes_ends(name, after))
        return 0;
    name.size -= strlen(after);
    uint64_t pid = 0;
    return pc_text_number(pc_bytes_after(name, strlen(before)), 10, &pid) && pid <= INT32_MAX ? (int32_t)pid
                                                                                              : 0;
}

static const struct pc_table *map_of(struct pc_jit *jit, struct pc_modules *modules, int32_t pid) {
    struct pc_jit_process *process = pid > 0 ? process_of(jit, modules->arena, pid) : NULL;
    if (process && !process->map_tried) {
        process->map_tried = true;
        const char *usual = pc_arena_printf(modules->arena, "/tmp/perf-%d.map", (int)pid);
        const char *path = pc_search_paths_side_file(modules->search_paths, pc_bytes_str(usual));
        size_t size = 0;
        char *text = path ? pc_read_text_file(modules->arena, path, &size) : NULL;
        if (text)
            pc_perf_map_parse(modules->arena, text, size, &process->map);
    }
    return process && process->map.rows.count ? &process->map : NULL;
}

struct pc_symbol_match pc_jit_symbol(struct pc_jit *jit, struct pc_modules *modules,
                                     const struct pc_known_mapping *mapping, int32_t pid, uint64_t address) {
    struct pc_known_module *module = mapping->module;
    int32_t named = module->kind == PC_MODULE_JIT ? pid_in_name(module->wanted.path, "perf-", ".map") : 0;
    if (!named && !module->owner)
        return (struct pc_symbol_match){0};
    // A child has its parent's mappings, and may or may not have written a map of its own.
    const int32_t writers[] = {named ? named : pid, module->owner};
    struct pc_symbol_match match = {0};
    for (size_t i = 0; i < PC_COUNT(writers) && !match.name; i++) {
        const struct pc_table *map = map_of(jit, modules, writers[i]);
        module->has_list |= map != NULL;
        match = map ? pc_table_match(map, address) : match;
    }
    return match;
}

void pc_jit_notice_mapping(struct pc_jit *jit, struct pc_modules *modules, int32_t pid,
                           const struct pc_known_mapping *mapping) {
    const char *path = mapping->module->wanted.path;
    if (mapping->module->kind != PC_MODULE_NATIVE || !pid_in_name(path, "jit-", ".dump"))
        return;
    struct pc_jit_process *process = process_of(jit, modules->arena, pid);
    if (process && !process->dump_path)
        process->dump_path = path;
}

bool pc_jit_has_dump(const struct pc_jit *jit, int32_t pid) {
    const struct pc_jit_process *process = find_process(jit, pid);
    return process && process->dump_path;
}

/** Each process that maps a dump gets all of its code, so but for the first they count as unpacking it. */
static bool may_read(struct pc_jit *jit, struct pc_modules *modules, const struct pc_byte_range *file) {
    if (pc_map_get(&jit->dumps_read, file->identity.inode, (uint32_t)file->identity.device))
        return pc_expand(modules->job->ctx, 1, file->size);
    return pc_map_put(modules->arena, &jit->dumps_read, file->identity.inode, (uint32_t)file->identity.device,
                      1);
}

static bool read_dump(struct pc_jit *jit, struct pc_modules *modules, struct pc_jit_process *process) {
    struct pc_arena scratch = {.ctx = modules->job->ctx};
    const char *path = pc_search_paths_side_file(modules->search_paths, pc_bytes_str(process->dump_path));
    struct pc_byte_range file;
    bool done =
        path && pc_byte_range_of_file(scratch.ctx, path, &file) && may_read(jit, modules, &file) &&
        pc_jitdump_parse(modules->arena, pc_byte_range_load(&scratch, &file, 0, file.size), &process->dump);
    pc_arena_release(&scratch);
    return done;
}

static void load_dump(struct pc_jit *jit, struct pc_modules *modules, struct pc_jit_process *process) {
    struct pc_report *report = modules->job->report;
    if (!read_dump(jit, modules, process)) {
        pc_report_note(report, PC_NOTE_WARNING, 0,
                       "The jitdump %s is missing or unreadable: put it beside the "
                       "recording, or in a --symdir.",
                       process->dump_path);
        return;
    }
    const char *clock = modules->recording ? modules->recording->metadata.text[PC_META_CLOCK] : NULL;
    if (clock && strcmp(clock, "monotonic") == 0 && !process->dump.has_cpu_times)
        return;
    size_t before = process->dump.loads.count;
    pc_jitdump_ignore_times(modules->job->ctx, &process->dump);
    if (process->dump.loads.count < before)
        pc_report_note(
            report, PC_NOTE_WARNING, 0,
            "JIT code at reused addresses has no names, as the clocks differ: record with -k monotonic.");
}

uint32_t pc_jit_next_code_load(struct pc_jit *jit, struct pc_modules *modules, int32_t pid,
                               uint64_t time_ns) {
    struct pc_jit_process *process = find_process(jit, pid);
    if (!process || !process->dump_path)
        return 0;
    if (!process->dump_tried)
        load_dump(jit, modules, process);
    process->dump_tried = true;
    if (process->loads_given == process->dump.loads.count ||
        process->dump.loads.at[process->loads_given].time_ns > time_ns)
        return 0;
    const struct pc_code_load *load = &process->dump.loads.at[process->loads_given++];
    const struct pc_map_event map = {
        .start = load->address,
        .length = load->size,
        .pgoff = load->offset,
        .path = pc_bytes_str(process->dump_path),
        .kind = PC_MODULE_JIT,
        .executable = true,
    };
    struct pc_known_mapping *mapping = pc_modules_add(modules, pid, &map);
    if (!mapping)
        return 0;
    mapping->function = *load->name ? load->name : NULL;
    return mapping->id;
}
