#include "core/symbols/locate/symdir_contents.h"

#include "core/base/text.h"
#include "core/io/container.h"
#include "core/io/tar.h"
#include "core/symbols/binary/elf.h"
#include "core/symbols/breakpad/breakpad.h"
#include "core/symbols/locate/side_context.h"

enum { HEAD_BYTES = 4 << 10, ELF_HEAD_BYTES = 64 << 10, SHORTEST_ID_DIGITS = 8 };

#define ENDINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct file {
    struct pc_byte_range range;
    const char *name; // Its path, within its archive if it has one.
    unsigned depth;   // The number of archives around it.
};

struct reading {
    struct pc_arena *arena;
    struct pc_scratch_file *scratch;
    struct pc_symdir_contents *out;
    bool has_named;
    struct pc_arena queue_arena;
    PC_VEC(struct file) queue;
};

/* ---- What a name says ---- */

/** The length of the ending that the name has, or 0. */
static size_t ending_among(struct pc_bytes name, const char *const *endings) {
    for (; *endings; endings++)
        if (pc_bytes_ends(name, *endings))
            return strlen(*endings);
    return 0;
}

static bool is_archive_name(struct pc_bytes name) {
    return pc_zip_is_package_name(name) ||
           ending_among(name, ENDINGS(".aab", ".aar", ".apks", ".app", ".har", ".tar.bz2"));
}

static bool is_split_dwarf_name(struct pc_bytes name) {
    return ending_among(name, ENDINGS(".dwo", ".dwp"));
}

/** An app has thousands of resources, and it would take long to look into each. */
static bool may_hold_symbols(struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    return !pc_text_contains(name, ".") || pc_text_contains(name, ".so") || is_archive_name(name) ||
           is_split_dwarf_name(name) || ending_among(name, ENDINGS(".debug", ".dbg", ".sym", ".ko", ".elf"));
}

static struct pc_bytes take_last_part(struct pc_bytes *path) {
    struct pc_bytes part = pc_text_basename(*path);
    path->size -= PC_MIN(path->size, part.size + 1);
    return part;
}

static bool is_hex(struct pc_bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i] || !strchr("0123456789abcdef", text.data[i]))
            return false;
    return true;
}

/** perf's build-id cache has the kernel's list as `[kernel.kallsyms]/ID/kallsyms`, with a link from
 *  `.build-id/XX/REST` to that folder; before Linux 4.8 it was the file `[kernel.kallsyms]/ID`. Gives the id
 * in two parts. */
static bool is_filed_kallsyms(struct pc_bytes path, struct pc_bytes id_out[static 2]) {
    struct pc_bytes name = take_last_part(&path);
    bool has_folder = pc_bytes_is(name, "kallsyms");
    id_out[1] = has_folder ? take_last_part(&path) : name;
    struct pc_bytes above = take_last_part(&path);
    id_out[0] = pc_bytes_first(above, above.size == 2 && is_hex(above) ? 2 : 0);
    return (has_folder || pc_bytes_is(above, "[kernel.kallsyms]")) && id_out[1].size >= SHORTEST_ID_DIGITS &&
           is_hex(id_out[1]);
}

/* ---- Listing an item ---- */

static const char *text_of(struct reading *r, struct pc_bytes text) {
    return text.size ? pc_arena_text(r->arena, text.data, text.size) : "";
}

static void add_item(struct reading *r, struct pc_symdir_item item, struct pc_bytes name,
                     const char *build_id) {
    item.name = text_of(r, name);
    item.id = text_of(r, pc_build_id_key(build_id));
    item.range.path = text_of(r, pc_bytes_str(item.range.path));
    item.entry.name = NULL;
    PC_VEC_PUSH(r->arena, &r->out->items, item);
}

/** Lists `item` if `content` is a binary or a file of symbols. If `content` is only the beginning of one, it
 * may not show the build id, and then the result is false too. */
static bool try_symbols(struct reading *r, struct pc_symdir_item item, const char *path,
                        struct pc_byte_range content, bool is_whole) {
    struct pc_arena scratch = {.ctx = r->arena->ctx};
    struct pc_bytes name = pc_text_basename(pc_bytes_str(path));
    const size_t count = r->out->items.count;
    const struct pc_elf *elf = NULL;
    struct pc_bytes id[2];
    if (is_split_dwarf_name(name)) {
        add_item(r, item, name, "");
    } else if (is_filed_kallsyms(pc_bytes_str(path), id)) {
        item.id_kind = PC_SYMDIR_KALLSYMS_ID;
        add_item(
            r, item, pc_bytes_str(""),
            pc_arena_printf(&scratch, "%.*s%.*s", (int)id[0].size, id[0].data, (int)id[1].size, id[1].data));
    } else if ((elf = pc_elf_open(&scratch, content))) {
        item.id_kind = PC_SYMDIR_ELF_ID;
        name.size -= ending_among(name, ENDINGS(".debug", ".dbg", ".sym"));
        if (is_whole || *elf->build_id)
            add_item(r, item, name, elf->build_id);
    } else if (r->has_named || pc_bytes_ends(name, ".sym")) {
        bool has_whole_id = false;
        const char *build_id = pc_breakpad_build_id(
            &scratch, pc_byte_range_load(&scratch, &content, 0, PC_MIN(content.size, HEAD_BYTES)),
            &has_whole_id);
        item.id_kind = has_whole_id ? PC_SYMDIR_BREAKPAD_ID : PC_SYMDIR_BREAKPAD_SHORT_ID;
        if (build_id)
            add_item(r, item, pc_bytes_str(""), build_id);
    }
    pc_arena_release(&scratch);
    return r->out->items.count > count;
}

/* ---- Archives ---- */

static void begin_unpacking(struct pc_context *side, struct pc_context *ctx) {
    pc_side_context_init(side, ctx, ctx->limits.memory_bytes);
}

/** What is wrong with an archive is its own problem, and the other files are still of use. */
static bool end_unpacking(struct pc_context *side, struct pc_arena *arena, const char *path,
                          const char **problem_out) {
    const int status = atomic_load(&side->status);
    if (status == PC_OK || status == PC_E_IO || status == PC_E_NOMEM || status == PC_E_CANCELLED)
        return pc_side_context_report(side, arena->ctx);
    if (status == PC_E_LIMIT)
        atomic_fetch_or(&arena->ctx->went_without, PC_WITHOUT_TOO_LARGE);
    pc_fail_in_input(side, path);
    if (!*problem_out)
        *problem_out = pc_arena_printf(arena, "%s", side->error);
    return false;
}

bool pc_symdir_item_inflate(struct pc_arena *arena, struct pc_scratch_file *scratch,
                            struct pc_symdir_item *item, const char **problem_out) {
    if (!item->entry.is_deflated)
        return true;
    struct pc_context side;
    begin_unpacking(&side, arena->ctx);
    struct pc_zip_inflater inflater;
    pc_zip_inflater_init(&inflater, &side, &item->range, &item->entry);
    const char *path = pc_arena_printf(arena, "%s!/%s", item->range.path, item->name);
    if (inflater.source && pc_scratch_file_add(scratch, inflater.source, path, &item->range))
        item->entry.is_deflated = false;
    pc_zip_inflater_deinit(&inflater);
    return end_unpacking(&side, arena, path, problem_out);
}

static void enqueue(struct reading *r, const struct file *archive, const char *name,
                    struct pc_byte_range range) {
    if (range.is_unpacked)
        range.path = pc_arena_printf(&r->queue_arena, "%s!/%s", archive->range.path, name);
    PC_VEC_PUSH(&r->queue_arena, &r->queue,
                (struct file){.range = range,
                              .name = pc_arena_printf(&r->queue_arena, "%s", name),
                              .depth = archive->depth + 1});
}

static bool is_elf(struct pc_bytes head) {
    return pc_bytes_starts(head, "\177ELF");
}

static void read_deflated_entry(struct reading *r, const struct file *archive,
                                const struct pc_zip_entry *entry, struct pc_byte_range stored) {
    struct pc_context side;
    begin_unpacking(&side, r->arena->ctx);
    struct pc_zip_inflater inflater;
    pc_zip_inflater_init(&inflater, &side, &stored, entry);
    const struct pc_bytes head =
        inflater.source ? pc_source_peek(inflater.source, ELF_HEAD_BYTES) : pc_bytes_str("");
    const struct pc_symdir_item item = {.range = stored, .entry = *entry};
    struct pc_byte_range whole;
    if (head.size && !try_symbols(r, item, entry->name, pc_byte_range_of(head), head.size == entry->size) &&
        (is_elf(head) || is_archive_name(pc_bytes_str(entry->name))) &&
        pc_scratch_file_add(r->scratch, inflater.source, entry->name, &whole))
        enqueue(r, archive, entry->name, whole);
    pc_zip_inflater_deinit(&inflater);
    end_unpacking(&side, r->arena, archive->range.path, &r->out->problem);
}

static bool read_zip(struct reading *r, const struct file *file) {
    struct pc_arena scratch = {.ctx = r->arena->ctx};
    const struct pc_zip *zip = pc_zip_open(&scratch, file->range);
    for (size_t i = 0; zip && i < pc_zip_count(zip) && pc_poll(scratch.ctx); i++) {
        const struct pc_zip_entry *entry = pc_zip_entry(zip, i);
        struct pc_byte_range stored;
        const bool is_wanted = may_hold_symbols(pc_bytes_str(entry->name)) ||
                               (r->has_named && !pc_bytes_starts(pc_bytes_str(entry->name), "res/"));
        if (!is_wanted || !pc_zip_stored_bytes(scratch.ctx, zip, entry, &stored))
            continue;
        if (entry->is_deflated)
            read_deflated_entry(r, file, entry, stored);
        else
            enqueue(r, file, entry->name, stored);
    }
    pc_arena_release(&scratch);
    return zip != NULL;
}

static void read_members(struct reading *r, const struct file *file, struct pc_source *source) {
    struct pc_tar tar;
    pc_tar_init(&tar, source, &source->arena);
    for (struct pc_tar_member member; pc_tar_next(&tar, &member) && pc_poll(source->ctx);) {
        struct pc_source *content = pc_source_open_slice(source, member.size, file->range.path);
        const struct pc_bytes head = content ? pc_source_peek(content, 8) : pc_bytes_str("");
        const struct pc_bytes name = pc_bytes_str(member.name);
        struct pc_bytes id[2];
        struct pc_byte_range range;
        if (head.size &&
            (is_elf(head) || pc_bytes_ends(name, ".sym") || is_archive_name(name) ||
             is_filed_kallsyms(name, id)) &&
            pc_scratch_file_add(r->scratch, content, member.name, &range) && range.size == member.size)
            enqueue(r, file, member.name, range);
        pc_source_close(content);
    }
    pc_source_verify_rest(source);
    if (tar.damage || source->wrapper_damage)
        pc_source_fail(source, PC_E_CORRUPT, PC_NO_OFFSET, "%s",
                       source->wrapper_damage ? source->wrapper_damage : tar.damage);
}

/** A tar file, or any other file that is compressed as a whole. */
static void read_stream(struct reading *r, const struct file *file) {
    const size_t queued = r->queue.count;
    struct pc_context side;
    begin_unpacking(&side, r->arena->ctx);
    struct pc_range_input reader;
    pc_range_input_init(&reader, &side, &file->range);
    struct pc_source *source = pc_source_open_unwrapped(&side, &reader.input, PC_UNVERIFIED_REFUSE);
    struct pc_bytes name = pc_bytes_str(file->name);
    name.size -= ending_among(name, ENDINGS(".gz", ".zst", ".bz2"));
    struct pc_byte_range whole;
    if (source && pc_tar_probe(pc_source_peek(source, PC_TAR_BLOCK_BYTES)))
        read_members(r, file, source);
    else if (source && source->wrapped && pc_scratch_file_add(r->scratch, source, file->name, &whole))
        enqueue(r, file, pc_arena_text(&r->queue_arena, name.data, name.size), whole);
    pc_source_close(source);
    pc_range_input_deinit(&reader);
    if (!end_unpacking(&side, r->arena, file->range.path, &r->out->problem))
        r->queue.count = queued; // The checksum comes last, so any member may be the damaged one.
}

static void read_file(struct reading *r, struct file file) {
    if (try_symbols(r, (struct pc_symdir_item){.range = file.range}, file.name, file.range, true))
        return;
    if (!(is_archive_name(pc_bytes_str(file.name)) || (r->has_named && file.depth == 0)) ||
        file.depth >= r->arena->ctx->limits.nesting)
        return;
    char magic[2];
    if (!pc_byte_range_read(r->arena->ctx, &file.range, 0, magic, sizeof magic))
        return;
    if (memcmp(magic, "PK", sizeof magic) != 0)
        read_stream(r, &file);
    else if (!read_zip(r, &file) && !r->out->problem)
        r->out->problem = pc_arena_printf(
            r->arena, "%s: the zip file has no directory, so it may be cut short", file.range.path);
}

void pc_symdir_contents_read(struct pc_arena *arena, struct pc_scratch_file *scratch,
                             struct pc_byte_range file, bool has_named, struct pc_symdir_contents *out) {
    struct reading r = {.arena = arena,
                        .scratch = scratch,
                        .out = out,
                        .has_named = has_named,
                        .queue_arena = {.ctx = arena->ctx}};
    read_file(&r, (struct file){.range = file, .name = file.path});
    for (size_t i = 0; i < r.queue.count && pc_poll(arena->ctx); i++)
        read_file(&r, r.queue.at[i]);
    pc_arena_release(&r.queue_arena);
}
