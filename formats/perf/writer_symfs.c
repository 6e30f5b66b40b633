#include "formats/perf/writer_symfs.h"

#include "core/base/text.h"
#include "formats/perf/writer_folder.h"
#include "formats/perfdata/write/metadata.h"
#include "formats/perfdata/write/records.h"

enum { MAX_FILE_NAME_BYTES = 240 };

/* ---- Paths ---- */

/** perf looks for no file under these names: it reads a JIT map of this machine, or has no symbols (map__new
 *  in map.c). */
static bool is_never_opened(struct pc_bytes path, bool has_build_id) {
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                           "[stack", "[heap]",    "/tmp/perf-"};
    for (size_t i = 0; i < PC_COUNT(prefixes); i++) {
        if (pc_bytes_starts(path, prefixes[i]))
            return true;
    }
    return !has_build_id && pc_bytes_is(path, "[vdso]");
}

/** Of the kernel's mappings perf knows those that are called "[name]" or "/…/name.ko"
 *  (machine__process_kernel_mmap_event in machine.c). */
static void adapt_module_path(struct pc_buffer *path) {
    struct pc_bytes text = pc_buffer_view(path);
    if (!pc_bytes_starts(text, "[") &&
        !(pc_bytes_starts(text, "/") && pc_text_contains(pc_text_basename(text), ".ko"))) {
        pc_path_insert(path, 0, '[');
        pc_buffer_char(path, ']');
    }
}

/** Makes the path one that a file inside the folder can have: no part is "..", or too long, and the last is a
 *  name. */
static void make_file_name(struct pc_buffer *path) {
    bool is_first = true;
    for (size_t start = 0, at = 0; at <= path->size && pc_ok(path->arena->ctx); at++) {
        bool is_last = at == path->size;
        if (at - start == MAX_FILE_NAME_BYTES && !is_last && path->data[at] != '/')
            pc_path_insert(path, at, '/');
        if (!is_last && path->data[at] != '/')
            continue;
        struct pc_bytes part = pc_bytes_of(path->data + start, at - start);
        bool idle = part.size == 0 || pc_bytes_is(part, ".");
        if (pc_bytes_is(part, "..") || (is_last && idle) ||
            (is_first && pc_bytes_is(part, PC_SYMFS_KALLSYMS)))
            pc_path_insert(path, at++, '_');
        is_first &= idle;
        start = at + 1;
    }
}

void pc_perf_adapt_path(struct pc_target_path *target) {
    struct pc_buffer *path = target->path;
    if (target->space != PC_SPACE_USER) {
        adapt_module_path(path);
    } else if (is_never_opened(pc_buffer_view(path), target->has_build_id)) {
        target->nameless = !target->wants_names;
        if (target->nameless)
            return;
        if (pc_bytes_is(pc_buffer_view(path), "//anon"))
            memcpy(path->data, "[anon]", path->size);
        else
            pc_path_insert(path, 1, '_');
    }
    make_file_name(path);
}

/* ---- The folder ---- */

static bool add_symbols(struct pc_perfdata_writer *w, struct pc_perf_folder *folder,
                        const struct pc_placed_file *file, const pc_placed_symbol_vec *symbols) {
    if (file->space == PC_SPACE_KERNEL) {
        struct pc_kernel_mapping kernel = pc_written_kernel(w);
        return pc_perf_folder_add_kallsyms(folder, &kernel, symbols);
    }
    return pc_perf_folder_add_stub(folder, file->path,
                                   pc_build_id_of(pc_profile_text(w->job->profile, file->build_id)), symbols,
                                   w->synthesizer.layout.regions.at[file->region].start);
}

void pc_perf_write_symfs(struct pc_perfdata_writer *w) {
    struct pc_placed_files *files = pc_written_files(w);
    struct pc_perf_folder folder;
    pc_perf_folder_init(&folder, w->sink, &w->arena);
    pc_placed_symbol_vec symbols = {0};
    uint64_t left_out = 0;
    for (uint32_t i = 1; i < files->rows.count && pc_poll(w->job->ctx); i++) {
        pc_placed_file_symbols(files, i, false, &symbols);
        if (symbols.count && !(folder.is_open && add_symbols(w, &folder, &files->rows.at[i], &symbols)))
            left_out += symbols.count;
    }
    if (!w->file.form.piped) {
        struct pc_buffer entries = pc_write_build_ids(w);
        pc_perf_folder_finish(&folder, &w->file, &entries);
        pc_perfile_borrow_feature(&w->file, PC_FEATURE_BUILD_ID, pc_buffer_view(&entries));
    }
    if (left_out)
        pc_report_note(w->job->report, PC_NOTE_DEGRADED, "names", left_out, "%s",
                       folder.is_open ? "function names whose module's path cannot be that of a file"
                                      : "function names that were left out, as they need a folder beside the "
                                        "output (name a file with -o)");
    pc_perf_folder_hint(&folder, w->job->report, w->max_depth);
}

void pc_perf_write_lack_of_symfs(struct pc_perfdata_writer *w) {
    struct pc_perf_folder folder;
    pc_perf_folder_init(&folder, w->sink, &w->arena);
    pc_perf_folder_finish(&folder, &w->file, pc_perfile_feature(&w->file, PC_FEATURE_BUILD_ID));
}
