#include "formats/simpleperf/writer_files.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "core/synthesize/outside_names.h"
#include "formats/perfdata/write/encode.h"
#include "formats/simpleperf/features.h"
#include "proto/simpleperf_file.pb-c.h"

enum { SYMBOL_FIELD = 4 };

struct entry {
    const char *path;
    uint32_t type;
    uint64_t min_vaddr, min_vaddr_offset;
    uint64_t shift; // From a symbol's offset to its vaddr.
    pc_placed_symbol_vec symbols;
};

static bool is_symbol_map(struct pc_bytes path) {
    return pc_bytes_starts(path, "perf-") && pc_bytes_ends(path, ".map");
}

/** FILE2 is protobuf, whose parser refuses a string that is not UTF-8. */
static void make_utf8(struct pc_buffer *path) {
    for (size_t at = 0; at < path->size;) {
        size_t length = pc_utf8_length(pc_bytes_after(pc_buffer_view(path), at));
        if (length == 0)
            path->data[at] = '?';
        at += length;
    }
}

void pc_simpleperf_adapt_path(struct pc_target_path *target) {
    struct pc_buffer *path = target->path;
    if (!target->options->legacy_symbols)
        make_utf8(path);
    if (target->space != PC_SPACE_USER) {
        // simpleperf takes this for the kernel itself (ThreadTree::AddKernelMap in thread_tree.cpp).
        if (pc_bytes_starts(pc_buffer_view(path), "[bpf]"))
            pc_path_insert(path, 1, '_');
        return;
    }
    // ThreadTree::Update renames this to "[unknown]", under which it would not find the symbols.
    if (pc_bytes_is(pc_buffer_view(path), "//anon")) {
        target->nameless = !target->wants_names;
        if (target->wants_names)
            memcpy(path->data, "[anon]", path->size);
    }
    target->by_address = target->kind == PC_MODULE_JAVA_JIT || is_symbol_map(pc_buffer_view(path));
}

static void describe(const struct pc_perfdata_writer *w, const struct pc_placed_file *file,
                     struct entry *entry) {
    *entry = (struct entry){.path = file->path, .type = PC_SIMPLEPERF_ELF, .symbols = entry->symbols};
    if (file->space == PC_SPACE_KERNEL) {
        entry->type = PC_SIMPLEPERF_KERNEL;
    } else if (file->space == PC_SPACE_KERNEL_MODULE) {
        entry->type = PC_SIMPLEPERF_KERNEL_MODULE;
        entry->shift = -w->synthesizer.layout.regions.at[file->region].start;
    } else if (is_symbol_map(pc_bytes_str(file->path))) {
        entry->type = PC_SIMPLEPERF_SYMBOL_MAP;
    } else if (file->kind == PC_MODULE_DEX) {
        entry->type = PC_SIMPLEPERF_DEX;
    } else {
        entry->min_vaddr = entry->shift = file->bias;
    }
}

/** Begins an entry, which starts with its size. */
static size_t begin_sized(struct pc_buffer *out) {
    pc_buffer_le32(out, 0);
    return out->size;
}

static void end_sized(struct pc_buffer *out, size_t start) {
    if (pc_ok(out->arena->ctx))
        pc_store_le32(out->data + start - sizeof(uint32_t), (uint32_t)(out->size - start));
}

static void write_legacy_entry(struct pc_buffer *out, const struct entry *entry) {
    size_t start = begin_sized(out);
    pc_write_cstring(out, pc_bytes_str(entry->path));
    pc_buffer_le32(out, entry->type);
    pc_buffer_le64(out, entry->min_vaddr);
    pc_buffer_le32(out, (uint32_t)entry->symbols.count);
    for (size_t i = 0; i < entry->symbols.count; i++) {
        pc_buffer_le64(out, entry->symbols.at[i].offset + entry->shift);
        pc_buffer_le32(out, entry->symbols.at[i].size);
        pc_write_cstring(out, entry->symbols.at[i].name);
    }
    if (entry->type == PC_SIMPLEPERF_DEX)
        pc_buffer_le32(out, 0); // No offsets of dex files.
    else if (entry->type == PC_SIMPLEPERF_ELF || entry->type == PC_SIMPLEPERF_KERNEL_MODULE)
        pc_buffer_le64(out, entry->min_vaddr_offset);
    end_sized(out, start);
}

/** A repeated field may follow the rest of its message, so the symbols are packed one at a time. */
static void write_entry(struct pc_buffer *out, const struct entry *entry, struct pc_buffer *name) {
    Pc__Simpleperf__File file = PC__SIMPLEPERF__FILE__INIT;
    Pc__Simpleperf__Placement placement = PC__SIMPLEPERF__PLACEMENT__INIT;
    Pc__Simpleperf__Dex dex = PC__SIMPLEPERF__DEX__INIT;
    file.path = pc_protobuf_binary(pc_bytes_str(entry->path));
    placement.offset = entry->min_vaddr_offset;
    file.type = entry->type;
    file.min_vaddr = entry->min_vaddr;
    file.elf = entry->type == PC_SIMPLEPERF_ELF ? &placement : NULL;
    file.kernel_module = entry->type == PC_SIMPLEPERF_KERNEL_MODULE ? &placement : NULL;
    file.dex = entry->type == PC_SIMPLEPERF_DEX ? &dex : NULL;

    size_t start = begin_sized(out);
    pc_protobuf_pack(out, &file.base);
    for (size_t i = 0; i < entry->symbols.count; i++) {
        name->size = 0;
        pc_text_utf8(name, entry->symbols.at[i].name);
        Pc__Simpleperf__Symbol symbol = PC__SIMPLEPERF__SYMBOL__INIT;
        symbol.vaddr = entry->symbols.at[i].offset + entry->shift;
        symbol.length = entry->symbols.at[i].size;
        symbol.name = pc_protobuf_binary(pc_buffer_view(name));
        pc_protobuf_pack_field(out, SYMBOL_FIELD, &symbol.base);
    }
    end_sized(out, start);
}

bool pc_simpleperf_write_files(struct pc_perfdata_writer *w) {
    struct pc_placed_files *files = pc_written_files(w);
    bool legacy = w->job->options->legacy_symbols;
    bool kernel_has_symbols = false;
    struct pc_buffer *out = NULL;
    struct pc_buffer name = {.arena = &w->arena};
    struct entry entry = {0};
    for (uint32_t i = 1; i < files->rows.count && pc_poll(w->job->ctx); i++) {
        describe(w, &files->rows.at[i], &entry);
        pc_placed_file_symbols(files, i, false, &entry.symbols);
        if (entry.symbols.count == 0 && entry.type != PC_SIMPLEPERF_DEX)
            continue;
        kernel_has_symbols |= entry.type == PC_SIMPLEPERF_KERNEL;
        if (!out)
            out = pc_perfile_feature(&w->file, legacy ? PC_FEATURE_FILE : PC_FEATURE_FILE2);
        if (legacy)
            write_legacy_entry(out, &entry);
        else
            write_entry(out, &entry, &name);
    }
    return kernel_has_symbols;
}

/* ---- For a copy ---- */

struct completion {
    struct pc_copy *copy;
    unsigned bit;
    struct pc_outside_names names;
    struct pc_buffer out, name;
    struct entry entry;
};

static void write_completed_entry(struct completion *c) {
    if (c->bit == PC_FEATURE_FILE)
        write_legacy_entry(&c->out, &c->entry);
    else
        write_entry(&c->out, &c->entry, &c->name);
}

/** Writes a stored entry with the symbols that it lacks. False if it lacks none. */
static bool complete_entry(struct completion *c, const struct pc_simpleperf_file *file) {
    struct pc_outside_group *group = pc_outside_names_find(&c->names, file->path);
    const struct pc_stored_file *stored = pc_recording_find_file(&c->copy->reader->recording, file->path);
    if (!group || !stored || file->type == PC_SIMPLEPERF_DEX) // Its offsets of dex files would be lost.
        return false;
    c->entry = (struct entry){.path = stored->path,
                              .type = file->type,
                              .min_vaddr = file->min_vaddr,
                              .min_vaddr_offset = file->offset,
                              .symbols = c->entry.symbols};
    pc_outside_names_take(&c->names, group, stored->rule, stored->bias, &c->entry.symbols);
    pc_outside_names_merge(c->names.arena, file->symbols, file->symbol_count, &c->entry.symbols);
    write_completed_entry(c);
    return true;
}

static void add_entry(struct completion *c, struct pc_outside_group *group) {
    const struct pc_profile *profile = c->names.job->profile;
    enum pc_symbol_rule rule = PC_SYMBOLS_BY_FILE_OFFSET;
    c->entry = (struct entry){
        .path = (const char *)group->path.data, .type = PC_SIMPLEPERF_ELF, .symbols = c->entry.symbols};
    if (group->kind == PC_OUTSIDE_KERNEL) {
        c->entry.type = PC_SIMPLEPERF_KERNEL;
        rule = PC_SYMBOLS_BY_ADDRESS;
    } else if (profile->mappings.at[group->mapping].flags & PC_MAPPING_KERNEL) {
        c->entry.type = PC_SIMPLEPERF_KERNEL_MODULE;
        rule = PC_SYMBOLS_BY_MAP_OFFSET;
    } else if (group->mapping < profile->loads.count) {
        c->entry.min_vaddr = profile->loads.at[group->mapping].bias;
    }
    pc_outside_names_take(&c->names, group, rule, c->entry.min_vaddr, &c->entry.symbols);
    write_completed_entry(c);
}

void pc_simpleperf_complete_files(struct pc_copy *copy) {
    const struct pc_feature_section *legacy = pc_container_feature(copy->container, PC_FEATURE_FILE);
    const struct pc_feature_section *feature =
        legacy ? legacy : pc_container_feature(copy->container, PC_FEATURE_FILE2);
    struct completion c = {.copy = copy,
                           .bit = legacy ? PC_FEATURE_FILE : PC_FEATURE_FILE2,
                           .out.arena = &copy->arena,
                           .name.arena = &copy->arena};
    pc_outside_names_init(&c.names, copy->reader->job, &copy->arena, false);
    if (c.names.groups.count && !(feature && feature->is_broken)) {
        struct pc_arena scratch = {.ctx = copy->arena.ctx};
        struct pc_cursor list = pc_cursor_over(feature ? feature->data : pc_bytes_str(""), false);
        for (struct pc_simpleperf_file file; list.left && pc_poll(scratch.ctx); pc_arena_release(&scratch)) {
            const struct pc_cursor start = list;
            if (pc_simpleperf_take_file(&scratch, &list, c.bit, &file) && !complete_entry(&c, &file))
                pc_buffer_bytes(&c.out, pc_cursor_since(&list, start));
        }
        for (size_t i = 0; i < c.names.groups.count; i++) {
            struct pc_outside_group *group = &c.names.groups.at[i];
            const struct pc_stored_file *stored =
                pc_recording_find_file(&copy->reader->recording, group->path);
            if (group->named && group->kind != PC_OUTSIDE_GENERATED && !(stored && stored->has_symbols) &&
                (legacy || pc_utf8_is_valid(group->path)))
                add_entry(&c, group);
        }
    }
    if (c.out.size)
        pc_copy_replace_feature(copy, c.bit, pc_buffer_view(&c.out));
    pc_outside_names_report(&c.names);
}
