#include "formats/hiperf/writer_files.h"

#include "core/base/text.h"
#include "core/synthesize/outside_names.h"
#include "formats/hiperf/features.h"
#include "formats/perfdata/write/encode.h"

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
 *  symbol_manager.cpp). */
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
 *  (DfxMaps::IsLegalMapItem, called in record_processor.cpp). */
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

static void write_string(struct pc_buffer *out, struct pc_bytes text) {
    pc_buffer_le32(out, (uint32_t)pc_bytes_until_nul(text).size + 1);
    pc_write_cstring(out, text);
}

/** The symbols are `symbols`, with `shift` added to their offsets, and not those of `entry`. */
static void write_entry(struct pc_buffer *out, const struct pc_hiperf_file *entry,
                        const pc_placed_symbol_vec *symbols, uint64_t shift) {
    write_string(out, entry->path);
    pc_buffer_le32(out, entry->type);
    pc_buffer_le64(out, entry->text_vaddr);
    pc_buffer_le64(out, entry->text_offset);
    write_string(out, entry->build_id);
    pc_buffer_le32(out, (uint32_t)symbols->count);
    for (size_t i = 0; i < symbols->count; i++) {
        pc_buffer_le64(out, symbols->at[i].offset + shift);
        pc_buffer_le32(out, symbols->at[i].size);
        write_string(out, symbols->at[i].name);
    }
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
    const struct pc_hiperf_file entry = {.path = pc_bytes_str(file->path),
                                         .build_id = pc_profile_text(w->job->profile, file->build_id),
                                         .type = type,
                                         .text_vaddr = text_vaddr};
    write_entry(out, &entry, symbols, shift);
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

/* ---- For a copy ---- */

struct completion {
    struct pc_copy *copy;
    struct pc_outside_names names;
    struct pc_buffer out;
    uint32_t entries;
    pc_placed_symbol_vec symbols;
};

/** Writes a stored entry with the symbols that it lacks. False if it lacks none. The addresses of a merged
 *  library depend on the process, so it gets none. */
static bool complete_entry(struct completion *c, const struct pc_hiperf_file *entry) {
    struct pc_outside_group *group = pc_outside_names_find(&c->names, entry->path);
    const struct pc_stored_file *stored = pc_recording_find_file(&c->copy->reader->recording, entry->path);
    if (!group || !stored || pc_hiperf_is_merged_library(entry->path))
        return false;
    pc_outside_names_take(&c->names, group, stored->rule, stored->bias, &c->symbols);
    pc_outside_names_merge(c->names.arena, entry->symbols, entry->symbol_count, &c->symbols);
    write_entry(&c->out, entry, &c->symbols, 0);
    return true;
}

static void add_entry(struct completion *c, struct pc_outside_group *group) {
    const struct pc_profile *profile = c->names.job->profile;
    uint32_t build_id = profile->modules.at[profile->mappings.at[group->mapping].module].build_id;
    struct pc_hiperf_file entry = {
        .path = group->path, .build_id = pc_profile_text(profile, build_id), .type = TYPE_ELF};
    enum pc_symbol_rule rule = PC_SYMBOLS_BY_FILE_OFFSET;
    if (group->kind == PC_OUTSIDE_KERNEL || is_looked_up_by_address(group->path)) {
        entry.type = TYPE_KERNEL;
        entry.text_vaddr = UINT64_MAX;
        rule = PC_SYMBOLS_BY_ADDRESS;
    } else if (pc_bytes_ends(group->path, ".ko")) {
        entry.type = TYPE_KERNEL_MODULE;
        entry.text_vaddr = UINT64_MAX;
        rule = PC_SYMBOLS_BY_MAP_OFFSET;
    } else if (group->mapping < profile->loads.count) {
        entry.text_vaddr = profile->loads.at[group->mapping].bias;
    }
    pc_outside_names_take(&c->names, group, rule, rule == PC_SYMBOLS_BY_FILE_OFFSET ? entry.text_vaddr : 0,
                          &c->symbols);
    write_entry(&c->out, &entry, &c->symbols, 0);
    c->entries++;
}

void pc_hiperf_complete_files(struct pc_copy *copy) {
    const struct pc_feature_section *feature = pc_container_feature(copy->container, PC_FEATURE_FILES_SYMBOL);
    struct completion c = {.copy = copy, .out.arena = &copy->arena};
    pc_outside_names_init(&c.names, copy->reader->job, &copy->arena, true);
    if (c.names.groups.count && !(feature && feature->is_broken)) {
        struct pc_arena scratch = {.ctx = copy->arena.ctx};
        struct pc_cursor list = pc_cursor_over(feature ? feature->data : pc_bytes_str(""), false);
        c.entries = pc_cursor_u32(&list);
        pc_buffer_le32(&c.out, 0);
        for (uint32_t i = 0; i < c.entries && !list.failed && pc_poll(scratch.ctx);
             i++, pc_arena_release(&scratch)) {
            const struct pc_cursor start = list;
            struct pc_hiperf_file entry;
            if (pc_hiperf_take_file(&scratch, &list, &entry) && !complete_entry(&c, &entry))
                pc_buffer_bytes(&c.out, pc_cursor_since(&list, start));
        }
        for (size_t i = 0; i < c.names.groups.count; i++) {
            struct pc_outside_group *group = &c.names.groups.at[i];
            if (group->named && group->kind != PC_OUTSIDE_GENERATED &&
                !pc_hiperf_is_merged_library(group->path))
                add_entry(&c, group);
        }
    }
    if (c.out.data) {
        pc_store_le32(c.out.data, c.entries);
        pc_copy_replace_feature(copy, PC_FEATURE_FILES_SYMBOL, pc_buffer_view(&c.out));
    }
    pc_outside_names_report(&c.names);
}
