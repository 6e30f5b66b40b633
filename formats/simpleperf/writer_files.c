#include "formats/simpleperf/writer_files.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "formats/perfdata/write/encode.h"
#include "proto/simpleperf_file.pb-c.h"

enum file_type { TYPE_KERNEL, TYPE_KERNEL_MODULE, TYPE_ELF, TYPE_DEX, TYPE_SYMBOL_MAP };

enum { SYMBOL_FIELD = 4 };

struct entry {
    const char *path;
    enum file_type type;
    uint64_t min_vaddr; // The virtual address of file offset 0.
    uint64_t shift;     // From a symbol's offset to its vaddr.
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
    *entry = (struct entry){.path = file->path, .type = TYPE_ELF, .symbols = entry->symbols};
    if (file->space == PC_SPACE_KERNEL) {
        entry->type = TYPE_KERNEL;
    } else if (file->space == PC_SPACE_KERNEL_MODULE) {
        entry->type = TYPE_KERNEL_MODULE;
        entry->shift = -w->synthesizer.layout.regions.at[file->region].start;
    } else if (is_symbol_map(pc_bytes_str(file->path))) {
        entry->type = TYPE_SYMBOL_MAP;
    } else if (file->kind == PC_MODULE_DEX) {
        entry->type = TYPE_DEX;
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
    if (entry->type == TYPE_DEX)
        pc_buffer_le32(out, 0); // No offsets of dex files.
    else if (entry->type == TYPE_ELF || entry->type == TYPE_KERNEL_MODULE)
        pc_buffer_le64(out, 0); // The offset of min_vaddr.
    end_sized(out, start);
}

/** A repeated field may follow the rest of its message, so the symbols are packed one at a time. */
static void write_entry(struct pc_buffer *out, const struct entry *entry, struct pc_buffer *name) {
    Pc__Simpleperf__File file = PC__SIMPLEPERF__FILE__INIT;
    Pc__Simpleperf__Placement placement = PC__SIMPLEPERF__PLACEMENT__INIT;
    Pc__Simpleperf__Dex dex = PC__SIMPLEPERF__DEX__INIT;
    file.path = pc_protobuf_binary(pc_bytes_str(entry->path));
    file.type = entry->type;
    file.min_vaddr = entry->min_vaddr;
    file.elf = entry->type == TYPE_ELF ? &placement : NULL;
    file.kernel_module = entry->type == TYPE_KERNEL_MODULE ? &placement : NULL;
    file.dex = entry->type == TYPE_DEX ? &dex : NULL;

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
        if (entry.symbols.count == 0 && entry.type != TYPE_DEX)
            continue;
        kernel_has_symbols |= entry.type == TYPE_KERNEL;
        if (!out)
            out = pc_perfile_feature(&w->file, legacy ? PC_FEATURE_FILE : PC_FEATURE_FILE2);
        if (legacy)
            write_legacy_entry(out, &entry);
        else
            write_entry(out, &entry, &name);
    }
    return kernel_has_symbols;
}
