#include "formats/perf/writer_folder.h"

#include "core/symbols/locate/symfs_id.h"
#include "formats/perf/writer_stub.h"
#include "formats/perfdata/write/metadata.h"

#include <inttypes.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DEFAULT_MAX_STACK = 127 }; // How many frames perf shows unless it is told otherwise.

void pc_perf_folder_init(struct pc_perf_folder *folder, struct pc_sink *sink, struct pc_arena *arena) {
    *folder = (struct pc_perf_folder){.sink = sink,
                                      .arena = arena,
                                      .is_open = sink->takes_side_files &&
                                                 pc_sink_begin_folder(sink, PC_SYMFS_SUFFIX),
                                      .content.arena = arena,
                                      .hashes.arena = arena};
}

static XXH128_canonical_t hash_of(struct pc_bytes bytes) {
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data, bytes.size));
    return hash;
}

static bool add_content(struct pc_perf_folder *folder, const char *name) {
    const struct pc_bytes parts[] = {pc_bytes_str(name), pc_buffer_view(&folder->content)};
    // A path from a recording must not take the place of the id.
    if (!folder->is_open || strstr(name, PC_SYMFS_ID_FILE) ||
        !pc_sink_add_file(folder->sink, parts[0], parts[1]))
        return false;
    for (size_t i = 0; i < PC_COUNT(parts); i++) {
        XXH128_canonical_t hash = hash_of(parts[i]);
        pc_buffer_add(&folder->hashes, &hash, sizeof hash);
    }
    folder->has_files = true;
    return true;
}

/* ---- Stubs ---- */

static bool add_by_build_id(struct pc_perf_folder *folder, struct pc_bytes id, const char *tree,
                            const char *ending) {
    struct pc_buffer name = {.arena = folder->arena};
    pc_buffer_printf(&name, "%s/.build-id/%02x/", tree, id.data[0]);
    pc_buffer_hex(&name, pc_bytes_after(id, 1));
    pc_buffer_str(&name, ending);
    return add_content(folder, pc_buffer_cstr(&name));
}

/** perf looks for the vDSO only in its cache of build ids, and for any file also among debug files
 *  (dso__read_binary_type_filename in dso.c). */
bool pc_perf_folder_add_stub(struct pc_perf_folder *folder, const char *path, struct pc_build_id build_id,
                             const pc_placed_symbol_vec *symbols, uint64_t base) {
    struct pc_bytes id = pc_bytes_of(build_id.bytes, build_id.size);
    folder->content.size = 0;
    pc_perf_write_stub(&folder->content, symbols, base, id);
    if (id.size && strcmp(path, "[vdso]") == 0)
        add_by_build_id(folder, id, ".debug", "/vdso");
    return add_content(folder, path) || (id.size && add_by_build_id(folder, id, "usr/lib/debug", ".debug"));
}

/* ---- Lists ---- */

static void end_line_with_name(struct pc_buffer *out, struct pc_bytes name) {
    for (size_t i = 0; i < name.size; i++)
        pc_buffer_char(out, name.data[i] == '\n' || name.data[i] == '\t' ? ' ' : (char)name.data[i]);
    pc_buffer_char(out, '\n');
}

/** perf skips a name that begins with `$` (map__process_kallsym_symbol in symbol.c). */
static void write_kallsyms_line(struct pc_buffer *out, uint64_t address, struct pc_bytes name) {
    pc_buffer_printf(out, "%016" PRIx64 " %c %s", address, name.size ? 'T' : 't',
                     pc_bytes_starts(name, "$") ? "_" : "");
    end_line_with_name(out, name);
}

/** perf loads no line unless it finds the anchor (kallsyms__delta in symbol.c). Of the lines with one address
 *  the last counts, so the anchor is followed by the name of what it lies in. */
static void write_kallsyms_range(struct pc_buffer *out, const struct pc_kernel_mapping *kernel,
                                 uint64_t start, uint64_t end, struct pc_bytes name) {
    if (start < end && !(kernel->anchor && start == kernel->pgoff))
        write_kallsyms_line(out, start, name);
    if (kernel->anchor && start <= kernel->pgoff && kernel->pgoff < end) {
        write_kallsyms_line(out, kernel->pgoff, pc_bytes_str(kernel->anchor));
        write_kallsyms_line(out, kernel->pgoff, name);
    }
}

/** Lines have no sizes, so one without a name begins each gap. perf shrinks the kernel's mapping to the span
 *  of the lines (dso__load_kernel_sym in symbol.c), so there is one at either end. */
bool pc_perf_folder_add_kallsyms(struct pc_perf_folder *folder, const struct pc_kernel_mapping *kernel,
                                 const pc_placed_symbol_vec *symbols) {
    struct pc_buffer *out = &folder->content;
    struct pc_bytes no_name = pc_bytes_str("");
    uint64_t done = kernel->start;
    out->size = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        const struct pc_placed_symbol *symbol = &symbols->at[i];
        uint64_t start = PC_MAX(symbol->offset, done);
        write_kallsyms_range(out, kernel, done, start, no_name);
        done = PC_MIN(symbol->offset + symbol->size, kernel->end);
        write_kallsyms_range(out, kernel, start, done, symbol->name);
    }
    write_kallsyms_range(out, kernel, done, kernel->end, no_name);
    write_kallsyms_line(out, kernel->end, no_name);
    folder->has_kallsyms = add_content(folder, PC_SYMFS_KALLSYMS);
    return folder->has_kallsyms;
}

bool pc_perf_folder_add_jit_map(struct pc_perf_folder *folder, int32_t pid,
                                const pc_placed_symbol_vec *symbols) {
    folder->content.size = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        pc_buffer_printf(&folder->content, "%" PRIx64 " %" PRIx32 " ", symbols->at[i].offset,
                         symbols->at[i].size);
        end_line_with_name(&folder->content, symbols->at[i].name);
    }
    return add_content(folder, pc_arena_printf(folder->arena, "tmp/perf-%" PRId32 ".map", pid));
}

/* ---- The end ---- */

void pc_perf_folder_finish(struct pc_perf_folder *folder, const struct pc_perfile *file,
                           struct pc_buffer *entry) {
    XXH128_canonical_t hash = hash_of(pc_buffer_view(&folder->hashes));
    struct pc_build_id id = {.size = sizeof hash};
    memcpy(id.bytes, &hash, sizeof hash);
    pc_write_build_id_entry(file, entry, id, PC_SYMFS_ID_PATH, false);
    folder->content.size = 0;
    pc_buffer_hex(&folder->content, pc_bytes_of(id.bytes, id.size));
    pc_buffer_char(&folder->content, '\n');
    if (folder->is_open)
        pc_sink_add_file(folder->sink, pc_bytes_str(PC_SYMFS_ID_FILE), pc_buffer_view(&folder->content));
}

static void add_shell_word(struct pc_buffer *out, const char *option, const char *path, const char *ending) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:@";
    const char *quote = path[strspn(path, plain)] ? "'" : "";
    pc_buffer_printf(out, " %s %s", option, quote);
    for (; *path; path++) {
        if (*path == '\'')
            pc_buffer_str(out, "'\\'");
        pc_buffer_char(out, *path);
    }
    pc_buffer_printf(out, "%s%s", ending, quote);
}

void pc_perf_folder_hint(const struct pc_perf_folder *folder, struct pc_report *report, size_t max_depth) {
    if (!folder->is_open || !folder->sink->path)
        return;
    const char *path = folder->sink->path;
    struct pc_buffer command = {.arena = folder->arena};
    add_shell_word(&command, "-i", path, "");
    if (folder->has_files)
        add_shell_word(&command, "--symfs", path, PC_SYMFS_SUFFIX);
    if (folder->has_kallsyms)
        add_shell_word(&command, "--kallsyms", path, PC_SYMFS_SUFFIX "/" PC_SYMFS_KALLSYMS);
    if (max_depth > DEFAULT_MAX_STACK)
        pc_buffer_printf(&command, " --max-stack %zu", max_depth);
    pc_report_note(report, PC_NOTE_HINT, "how-to-open", 0, "Open it with: perf report%s",
                   pc_buffer_cstr(&command));
}
