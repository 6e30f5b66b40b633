#include "formats/perf/writer_symfs.h"

#include "core/base/text.h"
#include "formats/perf/writer_stub.h"
#include "formats/perfdata/write/metadata.h"
#include "formats/perfdata/write/records.h"

#include <inttypes.h>

#define SUFFIX ".symfs"
#define KALLSYMS "kallsyms"
#define VDSO "[vdso]"

enum { MAX_FILE_NAME_BYTES = 240, DEFAULT_MAX_STACK = 127 };

/* ---- Paths ---- */

/** perf looks for no file under these names: it reads a JIT map of this machine, or has no symbols. */
static bool is_never_opened(struct pc_bytes path, bool has_build_id) {
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                           "[stack", "[heap]",    "/tmp/perf-"};
    for (size_t i = 0; i < PC_COUNT(prefixes); i++) {
        if (pc_bytes_starts(path, prefixes[i]))
            return true;
    }
    return !has_build_id && pc_bytes_is(path, VDSO);
}

/** Of the kernel's mappings perf knows those that are called "[name]" or "/…/name.ko". */
static void adapt_module_path(struct pc_buffer *path) {
    struct pc_bytes text = pc_buffer_view(path);
    if (!pc_bytes_starts(text, "[") &&
        !(pc_bytes_starts(text, "/") && pc_text_contains(pc_text_basename(text), ".ko"))) {
        pc_path_insert(path, 0, '[');
        pc_buffer_char(path, ']');
    }
}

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
        if (pc_bytes_is(part, "..") || (is_last && idle) || (is_first && pc_bytes_is(part, KALLSYMS)))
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

struct folder {
    struct pc_perfdata_writer *writer;
    pc_placed_symbol_vec symbols;
    struct pc_buffer content;
    uint64_t written, left_out; // Symbols.
    bool has_kallsyms;
};

/** A name that begins with `$` would be skipped, and a tab would begin the name of a module. */
static void write_kallsyms_line(struct pc_buffer *out, uint64_t address, struct pc_bytes name) {
    pc_buffer_printf(out, "%016" PRIx64 " %c %s", address, name.size ? 'T' : 't',
                     pc_bytes_starts(name, "$") ? "_" : "");
    for (size_t i = 0; i < name.size; i++)
        pc_buffer_char(out, name.data[i] == '\n' || name.data[i] == '\t' ? ' ' : (char)name.data[i]);
    pc_buffer_char(out, '\n');
}

/** perf loads no line unless it finds the anchor. Of the lines with one address the last counts, so the
 *  anchor is followed by the name of what it lies in. */
static void write_kallsyms_range(struct pc_buffer *out, const struct pc_kernel_mapping *kernel,
                                 uint64_t start, uint64_t end, struct pc_bytes name) {
    if (start < end && start != kernel->pgoff)
        write_kallsyms_line(out, start, name);
    if (start <= kernel->pgoff && kernel->pgoff < end) {
        write_kallsyms_line(out, kernel->pgoff, pc_bytes_str(kernel->anchor));
        write_kallsyms_line(out, kernel->pgoff, name);
    }
}

/** Lines have no sizes, so one without a name begins each gap. perf shrinks the kernel's mapping to the
 *  span of the lines, so there is one at either end. */
static void write_kallsyms(struct folder *folder) {
    struct pc_kernel_mapping kernel = pc_written_kernel(folder->writer);
    struct pc_buffer *out = &folder->content;
    struct pc_bytes no_name = pc_bytes_str("");
    uint64_t done = kernel.start;
    for (size_t i = 0; i < folder->symbols.count; i++) {
        const struct pc_placed_symbol *symbol = &folder->symbols.at[i];
        uint64_t start = PC_MAX(symbol->offset, done);
        write_kallsyms_range(out, &kernel, done, start, no_name);
        done = PC_MIN(symbol->offset + symbol->size, kernel.end);
        write_kallsyms_range(out, &kernel, start, done, symbol->name);
    }
    write_kallsyms_range(out, &kernel, done, kernel.end, no_name);
    write_kallsyms_line(out, kernel.end, no_name);
}

static bool add_content(struct folder *folder, const char *name) {
    return pc_sink_add_file(folder->writer->sink, pc_bytes_str(name), pc_buffer_view(&folder->content));
}

static bool add_by_build_id(struct folder *folder, struct pc_bytes id, const char *tree, const char *ending) {
    struct pc_buffer name = {.arena = &folder->writer->arena};
    pc_buffer_printf(&name, "%s/.build-id/%02x/", tree, id.data[0]);
    pc_buffer_hex(&name, pc_bytes_after(id, 1));
    pc_buffer_str(&name, ending);
    return add_content(folder, pc_buffer_cstr(&name));
}

static bool add_stub(struct folder *folder, const struct pc_placed_file *file) {
    const struct pc_layout *layout = &folder->writer->synthesizer.layout;
    struct pc_build_id id = pc_written_build_id(folder->writer, file);
    struct pc_bytes build_id = pc_bytes_of(id.bytes, id.size);
    pc_perf_write_stub(&folder->content, &folder->symbols, layout->regions.at[file->region].start, build_id);
    if (id.size && strcmp(file->path, VDSO) == 0)
        add_by_build_id(folder, build_id, ".debug", "/vdso");
    return add_content(folder, file->path) ||
           (id.size && add_by_build_id(folder, build_id, "usr/lib/debug", ".debug"));
}

static bool add_symbols(struct folder *folder, const struct pc_placed_file *file) {
    folder->content.size = 0;
    if (file->space != PC_SPACE_KERNEL)
        return add_stub(folder, file);
    write_kallsyms(folder);
    folder->has_kallsyms = add_content(folder, KALLSYMS);
    return folder->has_kallsyms;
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

static void hint_command(const struct folder *folder) {
    struct pc_perfdata_writer *w = folder->writer;
    struct pc_buffer command = {.arena = &w->arena};
    add_shell_word(&command, "-i", w->sink->path, "");
    if (folder->written)
        add_shell_word(&command, "--symfs", w->sink->path, SUFFIX);
    if (folder->has_kallsyms)
        add_shell_word(&command, "--kallsyms", w->sink->path, SUFFIX "/" KALLSYMS);
    if (w->max_depth > DEFAULT_MAX_STACK)
        pc_buffer_printf(&command, " --max-stack %zu", w->max_depth);
    pc_report_note(w->job->report, PC_NOTE_HINT, 0, "Open it with: perf report%s", pc_buffer_cstr(&command));
}

void pc_perf_write_symfs(struct pc_perfdata_writer *w) {
    struct pc_placed_files *files = pc_written_files(w);
    struct folder folder = {.writer = w, .content.arena = &w->arena};
    bool has_folder = w->sink->path && pc_sink_begin_folder(w->sink, SUFFIX);
    for (uint32_t i = 1; i < files->rows.count && pc_poll(w->job->ctx); i++) {
        pc_placed_file_symbols(files, i, false, &folder.symbols);
        if (has_folder && folder.symbols.count && add_symbols(&folder, &files->rows.at[i]))
            folder.written += folder.symbols.count;
        else
            folder.left_out += folder.symbols.count;
    }
    if (folder.left_out)
        pc_report_note(w->job->report, PC_NOTE_DEGRADED, folder.left_out, "%s",
                       has_folder ? "function names whose module's path cannot be that of a file"
                                  : "function names that were left out, as they need a folder beside the "
                                    "output (name a file with -o)");
    if (has_folder)
        hint_command(&folder);
}
