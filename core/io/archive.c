#include "core/io/archive.h"

#include "core/base/sort.h"
#include "core/io/tar.h"

bool pc_is_archive(struct pc_source *source) {
    enum { FIRST_BYTES = 16 };
    const struct pc_bytes head = pc_bytes_first(pc_source_peek(source, FIRST_BYTES), FIRST_BYTES);
    if (pc_zip_probe(head))
        return true;
    // A tar begins with a name, after whose end there are only zeros.
    for (size_t i = pc_bytes_until_nul(head).size; i < head.size; i++)
        if (head.data[i])
            return false;
    return pc_tar_probe(pc_source_peek(source, PC_TAR_BLOCK_BYTES));
}

static void note_damage(struct pc_members *members, uint64_t offset, const char *what) {
    if (!members->damage) {
        members->damage = what;
        members->damage_offset = offset;
    }
}

static void list_tar(struct pc_source *archive, struct pc_arena *arena, struct pc_members *out) {
    struct pc_tar tar;
    pc_tar_init(&tar, archive, arena);
    for (struct pc_tar_member file; pc_tar_next(&tar, &file);) {
        const uint64_t present = PC_MIN(file.size, archive->size - archive->offset);
        const struct pc_zip_entry entry = {.name = pc_arena_text(arena, file.name, strlen(file.name)),
                                           .stored_size = present,
                                           .is_cut = present < file.size};
        if (present)
            PC_VEC_PUSH(arena, &out->list, (struct pc_member){.offset = archive->offset, .entry = entry});
    }
    if (tar.damage)
        note_damage(out, PC_MIN(tar.next_offset, archive->size), tar.damage);
}

/* ---- Zip ---- */

static bool read_part(void *archive, uint64_t offset, void *data, size_t size) {
    return pc_source_read_at(archive, offset, data, size);
}

/** False if the entry is not where it should be. `*end` is that of the entry before it: entries that share
 *  their bytes are how a zip bomb grows. */
static bool add_entry(const struct pc_zip_file *file, struct pc_zip_entry entry, uint64_t *end,
                      struct pc_arena *arena, struct pc_members *out) {
    struct pc_member member = {.entry = entry, .has_checksum = !entry.is_cut};
    if (entry.header_offset < *end || !pc_zip_content_offset(file, &entry, &member.offset) ||
        member.offset > file->size || entry.stored_size > file->size - member.offset)
        return false;
    *end = member.offset + entry.stored_size;
    // Only an entry that is empty by all accounts is left out, so that a broken size shows as damage.
    if (entry.is_cut ? entry.stored_size : entry.size || entry.crc)
        PC_VEC_PUSH(arena, &out->list, member);
    return true;
}

static bool list_by_directory(struct pc_source *archive, const struct pc_zip_file *file,
                              struct pc_arena *arena, struct pc_members *out) {
    struct pc_zip_directory place;
    if (!pc_zip_find_directory(arena->ctx, file, &place)) {
        note_damage(out, archive->size, "the zip archive has no directory, so it may be cut short");
        return false;
    }
    struct pc_arena scratch = {.ctx = arena->ctx};
    PC_VEC(struct pc_zip_entry) entries = {0};
    PC_VEC(struct pc_keyed) order = {0};
    const struct pc_bytes bytes = pc_source_load(archive, &scratch, place.offset, place.size);
    struct pc_cursor directory = pc_cursor_over(bytes, false);
    struct pc_bytes name;
    for (struct pc_zip_entry entry; pc_ok(arena->ctx) && pc_zip_next_entry(&directory, &entry, &name);) {
        entry.name = pc_arena_text(arena, name.data, name.size);
        PC_VEC_PUSH(&scratch, &order, (struct pc_keyed){.key = entry.header_offset, .value = entries.count});
        PC_VEC_PUSH(&scratch, &entries, entry);
    }
    // A stored zip inside one that was cut has a directory too, whose offsets do not fit the outer file.
    bool is_sound = !directory.failed && bytes.size == place.size && (order.count || place.offset == 0) &&
                    pc_ok(arena->ctx) && pc_sort_keyed(&scratch, order.at, order.count);
    uint64_t end = 0;
    for (size_t i = 0; is_sound && i < order.count; i++)
        is_sound = add_entry(file, entries.at[order.at[i].value], &end, arena, out) && pc_poll(arena->ctx);
    pc_arena_release(&scratch);
    if (!is_sound)
        note_damage(out, PC_MIN(place.offset, archive->size),
                    "the directory of the zip archive does not agree with its members");
    return is_sound;
}

static void list_zip(struct pc_source *archive, struct pc_arena *arena, struct pc_members *out) {
    const struct pc_zip_file file = {.size = archive->size, .read = read_part, .user = archive};
    if (list_by_directory(archive, &file, arena, out))
        return;
    const struct pc_members by_directory = *out;
    memset(&out->list, 0, sizeof out->list);
    uint64_t end = 0;
    for (struct pc_zip_entry entry; pc_zip_next_local_entry(archive, arena, &entry);)
        add_entry(&file, entry, &end, arena, out);
    if (out->list.count < by_directory.list.count)
        *out = by_directory;
}

bool pc_members_list(struct pc_source *archive, struct pc_arena *arena, struct pc_members *out) {
    *out = (struct pc_members){0};
    if (!pc_source_make_seekable(archive))
        return false;
    if (archive->wrapper_damage)
        note_damage(out, archive->size,
                    pc_arena_text(arena, archive->wrapper_damage, strlen(archive->wrapper_damage)));
    (pc_zip_probe(pc_source_peek(archive, 4)) ? list_zip : list_tar)(archive, arena, out);
    return pc_ok(archive->ctx);
}

static void verify_stored(struct pc_source *source, const struct pc_member *member,
                          enum pc_unverified unverified) {
    if (pc_zip_checksum_matches(source, &member->entry))
        return;
    source->wrapper_damage = "its checksum in the zip archive does not match";
    source->unverified = true;
    if (unverified == PC_UNVERIFIED_REFUSE)
        pc_source_fail(source, PC_E_CORRUPT, PC_NO_OFFSET,
                       "%s, so any sample may be wrong; --salvage-unverified reads it all the same",
                       source->wrapper_damage);
}

struct pc_source *pc_member_open(struct pc_source *archive, const struct pc_member *member, const char *name,
                                 enum pc_unverified unverified) {
    pc_source_seek(archive, member->offset);
    struct pc_source *source = pc_source_open_slice(archive, member->entry.stored_size, name);
    if (!source)
        return NULL;
    source->path = archive->path; // ARCHIVE.symfs serves all its members.
    source->unverified = archive->unverified;
    if (member->entry.is_cut)
        source->wrapper_damage = "the archive ends in this member";
    if (member->entry.is_deflated)
        source = pc_zip_inflate(source, &member->entry, unverified == PC_UNVERIFIED_KEEP);
    else if (member->has_checksum)
        verify_stored(source, member, unverified);
    return pc_source_decompress(source, unverified);
}
