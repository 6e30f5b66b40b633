#include "core/symbols/jit.h"

#include "core/base/text.h"
#include "core/io/container.h"
#include "core/io/file.h"
#include "core/symbols/binary/perf_map.h"
#include "core/symbols/locate/input_folder.h"

struct pc_jit_process {
    bool map_sought, has_map, map_tried, dump_tried;
    struct pc_perf_map map;
    const char *missing_map; // The one that was looked for, if it was not found.
    const char *dump_path;   // As recorded, or NULL.
    struct pc_jitdump dump;
    size_t loads_given;
};

void pc_jit_init(struct pc_jit *jit, struct pc_modules *modules) {
    *jit = (struct pc_jit){.modules = modules};
}

static struct pc_jit_process *find_process(const struct pc_jit *jit, int32_t pid) {
    uint32_t known = pc_map_get(&jit->by_pid, (uint32_t)pid, 0);
    return known ? &jit->processes.at[known - 1] : NULL;
}

static struct pc_jit_process *process_of(struct pc_jit *jit, int32_t pid) {
    struct pc_arena *arena = jit->modules->arena;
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

/* ---- Perf maps ---- */

static bool is_same_folder(const char *a, const char *b) {
    struct pc_os_status first, second;
    return pc_os_status(a, &first) && pc_os_status(b, &second) && pc_os_same_file(&first, &second);
}

/** With --symfs /proc/PID/root, the pid that a process of that container has within it; else 0. */
static int32_t pid_in_users_container(struct pc_finder *finder, struct pc_arena *scratch, int32_t pid) {
    const char *symfs = pc_path_without_last_slashes(
        scratch, pc_search_paths_absolute(&finder->paths, finder->job->options->symfs));
    struct pc_bytes proc = pc_bytes_str(symfs);
    if (!pc_bytes_ends(proc, "/root"))
        return 0;
    proc.size -= strlen("/root");
    const struct pc_bytes digits = pc_text_basename(proc);
    uint64_t named = 0;
    if (!pc_text_number(digits, 10, &named))
        return 0;
    const char *folder = pc_arena_text(scratch, proc.data, proc.size - digits.size);
    return is_same_folder(symfs, pc_arena_printf(scratch, "%s/%d/root", folder, (int)pid))
               ? pc_host_inner_pid(scratch, folder, pid)
               : 0;
}

static const char *map_path(struct pc_arena *arena, int32_t pid) {
    return pc_arena_printf(arena, "/tmp/perf-%d.map", (int)pid);
}

/** A process names its map after the pid that it sees, which in a container is not the recorded one. As perf
 * does, we ask procfs while the process still runs. The name of its jitdump tells it too. */
static bool find_map(struct pc_finder *finder, struct pc_arena *scratch, struct pc_jit_process *process,
                     int32_t pid, struct pc_byte_range *out) {
    const struct pc_options *options = finder->job->options;
    if (finder->ctx.limits.no_files)
        return false;
    int32_t inner = options->symfs ? pid_in_users_container(finder, scratch, pid) : 0;
    if (!options->symfs && options->host_files && pc_host_made(finder->paths.recording)) {
        const int32_t running = pc_host_inner_pid(scratch, "/proc", pid);
        if (running &&
            pc_byte_range_of_file(
                scratch->ctx,
                pc_arena_printf(scratch, "/proc/%d/root%s", (int)pid, map_path(scratch, running)), out))
            return true;
    }
    const int32_t of_dump = process->dump_path ? pid_in_name(process->dump_path, "jit-", ".dump") : 0;
    const char *path = map_path(scratch, inner ? inner : pid);
    if (pc_search_paths_side_file(&finder->paths, pc_bytes_str(path), out) ||
        (of_dump && of_dump != pid &&
         pc_search_paths_side_file(&finder->paths, pc_bytes_str(map_path(scratch, of_dump)), out)))
        return true;
    process->missing_map = pc_arena_printf(&finder->arena, "%s", path);
    return false;
}

static void load_map(struct pc_finder *finder, struct pc_jit_process *process, int32_t pid) {
    struct pc_arena scratch = {.ctx = &finder->ctx};
    struct pc_byte_range file;
    process->missing_map = NULL;
    if (find_map(finder, &scratch, process, pid, &file)) {
        struct pc_range_input reader;
        pc_range_input_init(&reader, &finder->ctx, &file);
        finder->has_read_list = true;
        struct pc_list_counts counts = {0};
        struct pc_line_reader lines;
        if (pc_line_reader_open(&lines, &finder->ctx, &reader.input))
            counts = pc_perf_map_read(&finder->arena, &lines, &process->map);
        pc_line_reader_close(&lines);
        pc_range_input_deinit(&reader);
        if (counts.lines && !counts.understood)
            pc_fail(&finder->ctx, PC_E_FORMAT,
                    "%s is no perf map: none of its lines reads \"START SIZE NAME\"", file.path);
    }
    pc_arena_release(&scratch);
}

bool pc_jit_has_names(struct pc_jit *jit, int32_t pid) {
    struct pc_jit_process *process = pid > 0 ? process_of(jit, pid) : NULL;
    if (process && !process->map_sought && !process->dump_path) {
        struct pc_arena scratch = {.ctx = &jit->modules->finder->ctx};
        struct pc_byte_range file;
        process->map_sought = true;
        process->has_map = find_map(jit->modules->finder, &scratch, process, pid, &file);
        pc_arena_release(&scratch);
    }
    return process && (process->has_map || process->dump_path);
}

static const struct pc_jit_process *with_map(struct pc_jit *jit, int32_t pid) {
    struct pc_jit_process *process = pid > 0 ? process_of(jit, pid) : NULL;
    if (process && !process->map_tried) {
        process->map_tried = true;
        load_map(jit->modules->finder, process, pid);
    }
    return process;
}

struct pc_symbol_match pc_jit_symbol(struct pc_jit *jit, const struct pc_known_mapping *mapping, int32_t pid,
                                     uint64_t address) {
    struct pc_known_module *module = mapping->module;
    const int32_t named =
        module->kind == PC_MODULE_JIT ? pid_in_name(module->wanted.path, "perf-", ".map") : 0;
    const bool is_generated = named || module->owner;
    // .NET lists code that was compiled ahead of time, and that lies in a file which is no ELF. perf does not
    // ask for it.
    if (!is_generated && (jit->modules->job->plan.exact_names || mapping->range.flags & PC_MAPPING_DATA))
        return (struct pc_symbol_match){0};
    // A child has its parent's mappings, and may or may not have written a map of its own.
    const int32_t writers[] = {named ? named : pid, module->owner};
    struct pc_symbol_match match = {0};
    for (size_t i = 0; i < PC_COUNT(writers) && !match.name; i++) {
        const struct pc_jit_process *process = with_map(jit, writers[i]);
        if (!process)
            continue;
        match = pc_perf_map_match(&process->map, address);
        module->has_list |= is_generated && process->map.pieces.rows.count;
        module->missing_map = process->missing_map;
    }
    return match;
}

/* ---- Jitdumps ---- */

void pc_jit_notice_mapping(struct pc_jit *jit, int32_t pid, const struct pc_known_mapping *mapping) {
    const char *path = mapping->module->wanted.path;
    if (mapping->module->kind != PC_MODULE_NATIVE || !pid_in_name(path, "jit-", ".dump"))
        return;
    struct pc_jit_process *process = process_of(jit, pid);
    if (process && !process->dump_path)
        process->dump_path = path;
}

bool pc_jit_has_dump(const struct pc_jit *jit, int32_t pid) {
    const struct pc_jit_process *process = find_process(jit, pid);
    return process && process->dump_path;
}

/** Each process that maps a dump gets all of its code. Many could map one large dump, so every reading after
 * the first counts as unpacked data. */
static bool may_read(struct pc_jit *jit, struct pc_modules *modules, const struct pc_byte_range *file) {
    if (pc_map_get(&jit->dumps_read, file->identity.inode, (uint32_t)file->identity.device))
        return pc_expand(modules->job->ctx, 1, file->size);
    return pc_map_put(modules->arena, &jit->dumps_read, file->identity.inode, (uint32_t)file->identity.device,
                      1);
}

static bool read_dump(struct pc_jit *jit, struct pc_modules *modules, struct pc_jit_process *process) {
    struct pc_finder *finder = modules->finder;
    struct pc_byte_range file;
    if (!pc_search_paths_side_file(&finder->paths, pc_bytes_str(process->dump_path), &file) ||
        !may_read(jit, modules, &file))
        return false;
    struct pc_range_input reader;
    pc_range_input_init(&reader, &finder->ctx, &file);
    finder->has_read_list = true;
    struct pc_source *source = pc_source_open_unwrapped(&finder->ctx, &reader.input, PC_UNVERIFIED_REFUSE);
    const bool done = source && pc_jitdump_read(&finder->arena, source, pc_loans_want_lines(&finder->loans),
                                                &process->dump);
    pc_source_close(source);
    pc_range_input_deinit(&reader);
    return done;
}

static void load_dump(struct pc_jit *jit, struct pc_modules *modules, struct pc_jit_process *process) {
    struct pc_report *report = modules->job->report;
    const struct pc_options *options = modules->job->options;
    if (!read_dump(jit, modules, process)) {
        pc_report_note(
            report, PC_NOTE_WARNING, "jitdump-missing", 0,
            "The jitdump %s is missing or unreadable: give its folder with --symdir%s.", process->dump_path,
            options->host_files || options->symfs ? "" : ", or allow this machine's files with --host-files");
        return;
    }
    const char *clock = modules->recording ? modules->recording->metadata.text[PC_META_CLOCK] : NULL;
    if (clock && strcmp(clock, "monotonic") == 0 && !process->dump.has_cpu_times)
        return;
    size_t before = process->dump.loads.count;
    pc_jitdump_ignore_times(&modules->finder->ctx, &process->dump);
    if (process->dump.loads.count < before)
        pc_report_note(
            report, PC_NOTE_WARNING, "jit-clock-differs", 0,
            "JIT code at reused addresses has no names, as the clocks differ: record with -k monotonic.");
}

uint32_t pc_jit_next_code_load(struct pc_jit *jit, int32_t pid, uint64_t time_ns) {
    struct pc_modules *modules = jit->modules;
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
    mapping->code_load = load;
    return mapping->id;
}
