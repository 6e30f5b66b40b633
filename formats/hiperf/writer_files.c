#include "formats/hiperf/writer_files.h"

#include "core/base/text.h"
#include "formats/perfdata/write/encode.h"
#include "formats/perfdata/write/metadata.h"

// As of OpenHarmony 4.1.
enum file_type {
    TYPE_KERNEL = 0,
    TYPE_KERNEL_MODULE = 1,
    TYPE_ELF = 3,
    TYPE_HAP = 6,
    TYPE_JSVM = 8,
    TYPE_V8 = 9
};

static bool is_ark(struct pc_bytes path) {
    return pc_bytes_ends(path, ".hap") || pc_bytes_ends(path, ".hsp") || pc_bytes_ends(path, ".hqf") ||
           pc_bytes_ends(path, ".abc") || pc_bytes_starts(path, "[anon:ArkTS Code");
}

/** A script's symbols are found by their exact run-time address (UserSymbolResolver::Resolve in
 * symbol_manager.cpp). */
static enum file_type type_of(struct pc_bytes path, enum pc_module_kind kind) {
    if (pc_bytes_starts(path, "[anon:JSVM_JIT"))
        return TYPE_JSVM;
    if (pc_bytes_starts(path, "[anon:v8") || pc_bytes_starts(path, "[anon:JS_V8"))
        return TYPE_V8;
    return is_ark(path) && kind == PC_MODULE_SCRIPT ? TYPE_HAP : TYPE_ELF;
}

static bool is_looked_up_by_address(struct pc_bytes path) {
    return pc_bytes_is(path, "sysmgr.elf") || pc_bytes_is(path, "/lib/libdh-linux.so") ||
           pc_bytes_starts(path, "/liblinux/") ||
           (pc_text_contains(path, "libadlt") && pc_bytes_ends(path, ".so"));
}

static bool is_always_kept(struct pc_bytes path) {
    return is_ark(path) || type_of(path, PC_MODULE_NATIVE) != TYPE_ELF || pc_bytes_ends(path, "[vdso]") ||
           pc_bytes_ends(path, "[shmm]") || pc_bytes_starts(path, "[anon:ARKWEB_JIT");
}

static void hide_extension(struct pc_buffer *path, const char *extension) {
    if (pc_bytes_ends(pc_buffer_view(path), extension))
        path->data[path->size - strlen(extension)] = '_';
}

/** hiperf drops a process's mapping whose name does not look like that of a file of code
 * (DfxMaps::IsLegalMapItem, called in record_processor.cpp). */
static void make_legal(struct pc_buffer *path) {
    for (size_t i = 0; i < path->size; i++) {
        uint8_t c = path->data[i];
        if (c == ':' || (c == '[' && i == 0) || (c == ']' && i + 1 == path->size))
            path->data[i] = '_';
    }
    hide_extension(path, ".ttf");
    hide_extension(path, ".ai");
    if (pc_bytes_starts(pc_buffer_view(path), "/dev/") || pc_bytes_starts(pc_buffer_view(path), "//anon"))
        pc_path_insert(path, 1, '_');
}

void pc_hiperf_adapt_path(struct pc_target_path *target) {
    struct pc_buffer *path = target->path;
    // hiperf caches the symbols of kernel modules by offset alone (KernelSymbolResolver::Resolve), and so
    // would confuse two that are hit at the same offset.
    if (!is_looked_up_by_address(pc_buffer_view(path)))
        hide_extension(path, ".ko");
    if (target->space != PC_SPACE_USER)
        return;
    if (!is_always_kept(pc_buffer_view(path)))
        make_legal(path);
    struct pc_bytes text = pc_buffer_view(path);
    target->by_address = type_of(text, target->kind) != TYPE_ELF || is_looked_up_by_address(text);
}

static void write_file(struct pc_perfdata_writer *w, struct pc_buffer *out, uint32_t id,
                       pc_placed_symbol_vec *symbols) {
    const struct pc_placed_file *file = &pc_written_files(w)->rows.at[id];
    enum file_type type = type_of(pc_bytes_str(file->path), file->kind);
    uint64_t shift = type == TYPE_ELF && file->space == PC_SPACE_USER ? file->bias : 0;
    uint64_t text_vaddr = shift;
    if (file->space == PC_SPACE_KERNEL) {
        type = TYPE_KERNEL;
        text_vaddr = UINT64_MAX;
    } else if (file->space == PC_SPACE_KERNEL_MODULE) {
        type = TYPE_KERNEL_MODULE;
        text_vaddr = w->synthesizer.layout.regions.at[file->region].start;
    }
    pc_placed_file_symbols(pc_written_files(w), id, type > TYPE_ELF, symbols);
    pc_write_string(w, out, pc_bytes_str(file->path));
    pc_buffer_le32(out, type);
    pc_buffer_le64(out, text_vaddr);
    pc_buffer_le64(out, 0);
    pc_write_string(w, out, pc_profile_text(w->job->profile, file->build_id));
    pc_buffer_le32(out, (uint32_t)symbols->count);
    for (size_t i = 0; i < symbols->count; i++) {
        pc_buffer_le64(out, symbols->at[i].offset + shift);
        pc_buffer_le32(out, symbols->at[i].size);
        pc_write_string(w, out, symbols->at[i].name);
    }
}

/** hiperf shows no module for a frame whose file is not listed, so those without symbols are too. */
void pc_hiperf_write_files(struct pc_perfdata_writer *w) {
    size_t count = pc_written_files(w)->rows.count;
    struct pc_buffer *out = pc_perfile_feature(&w->file, PC_FEATURE_FILES_SYMBOL);
    pc_placed_symbol_vec symbols = {0};
    pc_buffer_le32(out, (uint32_t)count - 1);
    for (uint32_t id = 1; id < count && pc_poll(w->job->ctx); id++)
        write_file(w, out, id, &symbols);
}
