#include "core/symbols/locate/symdir.h"

#include "core/base/strings.h"
#include "core/io/file.h"
#include "core/symbols/locate/side_context.h"

#include <stdlib.h>

/** A file or folder that the scan came upon. */
struct place {
    struct pc_file_identity identity; // All zero if there was nothing, as behind a broken link.
    bool is_unsettled;
    struct pc_symdir_contents contents;
};

struct posting {
    struct pc_symdir_item *item;
    uint32_t place;
    uint32_t next; // With the same key: 1 + its index, or 0.
};

struct index {
    struct pc_arena arena;
    struct pc_strings paths, keys;
    PC_VEC(struct place) places; // By the id of the path.
    PC_VEC(struct posting) postings;
    struct pc_map first_posting; // By key and its kind: 1 + the index.
    bool is_complete;
};

struct pc_symdir {
    struct pc_os_mutex lock;
    struct pc_context ctx; // A side context of whichever job holds the lock.
    struct pc_scratch_file *scratch;
    struct index index;
    char path[];
};

struct pc_symdir *pc_symdir_create(const char *path, struct pc_scratch_file *scratch) {
    struct pc_symdir *symdir = calloc(1, sizeof *symdir + strlen(path) + 1);
    if (!symdir)
        return NULL;
    pc_os_mutex_init(&symdir->lock);
    pc_context_init(&symdir->ctx, NULL);
    symdir->scratch = scratch;
    symdir->index = (struct index){.arena = {.ctx = &symdir->ctx}};
    memcpy(symdir->path, path, strlen(path) + 1);
    return symdir;
}

void pc_symdir_destroy(struct pc_symdir *symdir) {
    pc_arena_release(&symdir->index.arena);
    pc_os_mutex_deinit(&symdir->lock);
    free(symdir);
}

size_t pc_symdir_bytes(struct pc_symdir *symdir) {
    return atomic_load(&symdir->ctx.used_bytes);
}

/* ---- Making the index ---- */

struct scan {
    struct pc_symdir *symdir;
    struct index *index;
    const struct index *old;
    struct pc_arena arena; // For what only the scan needs.
    pc_name_vec folders;   // A queue.
    struct pc_map seen;
};

static const char *path_of(const struct index *index, uint32_t place) {
    return (const char *)pc_strings_get(&index->paths, place).data;
}

static struct pc_file_identity identity_at(const char *path, enum pc_os_file_kind *kind_out) {
    struct pc_os_status status;
    bool exists = pc_os_status(path, &status);
    *kind_out = exists ? status.kind : PC_OS_OTHER;
    return *kind_out == PC_OS_OTHER ? (struct pc_file_identity){0} : pc_file_identity_of(&status);
}

static bool still_holds(const struct place *place, const struct pc_file_identity *now) {
    return !place->is_unsettled && memcmp(&place->identity, now, sizeof *now) == 0;
}

static const char *copy_text(struct pc_arena *arena, const char *text) {
    return text ? pc_arena_text(arena, text, strlen(text)) : NULL;
}

static bool take_over(struct scan *scan, const char *path, struct place *place) {
    uint32_t id = pc_strings_find(&scan->old->arena, &scan->old->paths, pc_bytes_str(path));
    if (!id || !scan->old->is_complete || !still_holds(&scan->old->places.at[id], &place->identity))
        return false;
    struct pc_arena *arena = &scan->index->arena;
    const struct pc_symdir_contents *old = &scan->old->places.at[id].contents;
    place->contents.problem = copy_text(arena, old->problem);
    for (size_t i = 0; i < old->items.count; i++) {
        struct pc_symdir_item item = old->items.at[i];
        item.name = copy_text(arena, item.name);
        item.id = copy_text(arena, item.id);
        item.range.path = copy_text(arena, item.range.path);
        PC_VEC_PUSH(arena, &place->contents.items, item);
    }
    return true;
}

/** A vector has room for eight items at first, and most files are one. */
static void shrink_to_fit(struct pc_arena *arena, struct pc_symdir_contents *contents) {
    void *items = contents->items.count ? pc_arena_copy(arena, contents->items.at,
                                                        contents->items.count * sizeof *contents->items.at)
                                        : NULL;
    pc_arena_free(arena, contents->items.at);
    contents->items.at = items;
    contents->items.capacity = contents->items.count = items ? contents->items.count : 0;
}

static void visit(struct scan *scan, const char *path) {
    struct index *index = scan->index;
    // A build folder is mostly object files, which have no build id.
    if (pc_bytes_ends(pc_bytes_str(path), ".o"))
        return;
    enum pc_os_file_kind kind;
    struct place place = {.identity = identity_at(path, &kind)};
    place.is_unsettled = pc_file_is_unsettled(&place.identity);
    const uint32_t id = pc_strings_intern(&index->arena, &index->paths, pc_bytes_str(path));
    if (!id || !PC_VEC_COVER(&index->arena, &index->places, id))
        return;
    if (kind == PC_OS_FOLDER) {
        const uint32_t device = (uint32_t)place.identity.device;
        if (!pc_map_get(&scan->seen, place.identity.inode, device) &&
            pc_map_put(&scan->arena, &scan->seen, place.identity.inode, device, 1))
            PC_VEC_PUSH(&scan->arena, &scan->folders, path_of(index, id));
    } else if (kind == PC_OS_REGULAR && !take_over(scan, path, &place)) {
        struct pc_byte_range file;
        if (pc_byte_range_of_file(index->arena.ctx, path, &file))
            pc_symdir_contents_read(&index->arena, scan->symdir->scratch, file, path == scan->symdir->path,
                                    &place.contents);
    }
    shrink_to_fit(&index->arena, &place.contents);
    index->places.at[id] = place;
}

static void list_folder(struct scan *scan, const char *folder) {
    struct pc_arena scratch = {.ctx = scan->arena.ctx};
    pc_name_vec names = {0};
    if (!pc_file_list(&scratch, folder, &names))
        pc_fail_if_exhausted(scratch.ctx, folder);
    for (size_t i = 0; i < names.count && pc_poll(scratch.ctx); i++)
        visit(scan, pc_arena_printf(&scratch, "%s/%s", folder, names.at[i]));
    pc_arena_release(&scratch);
}

static void post(struct index *index, enum pc_symdir_key kind, const char *key, struct posting posting) {
    const uint32_t id = pc_strings_intern(&index->arena, &index->keys, pc_bytes_str(key));
    posting.next = pc_map_get(&index->first_posting, id, kind);
    if (id && PC_VEC_PUSH(&index->arena, &index->postings, posting))
        pc_map_put(&index->arena, &index->first_posting, id, kind, (uint32_t)index->postings.count);
}

/** From last to first, so that each list is in the order of the scan. */
static void post_items(struct index *index) {
    for (uint32_t place = (uint32_t)index->places.count; place--;) {
        const struct pc_symdir_contents *contents = &index->places.at[place].contents;
        for (size_t i = contents->items.count; i--;) {
            struct pc_symdir_item *item = &contents->items.at[i];
            post(index, PC_SYMDIR_NAME, item->name, (struct posting){.item = item, .place = place});
            post(index, item->id_kind, item->id, (struct posting){.item = item, .place = place});
        }
    }
}

static void scan_anew(struct pc_symdir *symdir) {
    struct pc_context *ctx = &symdir->ctx;
    struct index old = symdir->index;
    symdir->index = (struct index){.arena = {.ctx = ctx}};
    ctx->limits.memory_bytes += atomic_load(&ctx->used_bytes); // The old index must not crowd the new.
    struct scan scan = {.symdir = symdir, .index = &symdir->index, .old = &old, .arena = {.ctx = ctx}};
    visit(&scan, symdir->path);
    for (size_t i = 0; i < scan.folders.count && pc_ok(ctx); i++)
        list_folder(&scan, scan.folders.at[i]);
    post_items(&symdir->index);
    symdir->index.is_complete = pc_ok(ctx) && !atomic_load(&ctx->went_without);
    pc_arena_release(&scan.arena);
    pc_arena_release(&old.arena);
}

/* ---- Using it ---- */

static void lock_for(struct pc_symdir_user *user) {
    struct pc_context *ctx = &user->symdir->ctx;
    pc_os_lock(&user->symdir->lock);
    pc_side_context_adopt(ctx, user->job->ctx, pc_symbols_budget(&user->job->ctx->limits));
    pc_side_context_begin_turn(ctx, user->job->ctx, &user->paid_bytes);
}

static void unlock_for(struct pc_symdir_user *user) {
    struct pc_context *ctx = &user->symdir->ctx;
    pc_side_context_end_turn(ctx, user->job->ctx, &user->paid_bytes);
    pc_side_context_report(ctx, user->job->ctx);
    pc_os_unlock(&user->symdir->lock);
}

static bool has_changed(const struct index *index, uint32_t place) {
    enum pc_os_file_kind kind;
    const struct pc_file_identity now = identity_at(path_of(index, place), &kind);
    return !still_holds(&index->places.at[place], &now);
}

static bool is_out_of_date(struct pc_symdir *symdir) {
    for (uint32_t place = 1; place < symdir->index.places.count; place++)
        if (has_changed(&symdir->index, place))
            return true;
    return false;
}

static void warn_of(struct pc_job *job, const char *problem) {
    if (problem)
        pc_report_note(job->report, PC_NOTE_WARNING, "symbols-unreadable", 0,
                       "An archive under --symdir cannot be read: %s.", problem);
}

void pc_symdir_update(struct pc_symdir_user *user, bool checks_files) {
    struct pc_symdir *symdir = user->symdir;
    struct pc_job *job = user->job;
    lock_for(user);
    const struct index *index = &symdir->index;
    if (!index->is_complete || (checks_files && is_out_of_date(symdir)))
        scan_anew(symdir);
    bool has_problem = false;
    for (size_t i = 0; i < index->places.count; i++) {
        warn_of(job, index->places.at[i].contents.problem);
        has_problem |= index->places.at[i].contents.problem != NULL;
    }
    if (index->is_complete && !index->postings.count && !has_problem &&
        !pc_file_is_directory(job->ctx, symdir->path))
        pc_report_note(job->report, PC_NOTE_WARNING, "symbols-unreadable", 0,
                       "--symdir %s is no binary, and no archive that holds any.", symdir->path);
    unlock_for(user);
}

static const struct posting *posting_for(const struct index *index, struct pc_symdir_query query) {
    const uint32_t key = pc_strings_find(&index->arena, &index->keys, query.key);
    uint32_t number = key ? pc_map_get(&index->first_posting, key, query.kind) : 0;
    for (; number && query.skipped; query.skipped--)
        number = index->postings.at[number - 1].next;
    return number ? &index->postings.at[number - 1] : NULL;
}

bool pc_symdir_find(struct pc_symdir_user *user, struct pc_arena *arena, struct pc_symdir_query query,
                    struct pc_byte_range *out) {
    struct pc_symdir *symdir = user->symdir;
    struct pc_job *job = user->job;
    lock_for(user);
    struct index *index = &symdir->index;
    const struct posting *posting = posting_for(index, query);
    if (posting && !index->places.at[posting->place].is_unsettled && has_changed(index, posting->place)) {
        scan_anew(symdir);
        posting = posting_for(index, query);
    }
    const char *problem = NULL;
    *out = pc_byte_range_of(pc_bytes_str(""));
    if (posting && pc_symdir_item_inflate(&index->arena, symdir->scratch, posting->item, &problem)) {
        *out = posting->item->range;
        out->path = copy_text(arena, out->path);
    }
    index->is_complete &= pc_ok(&symdir->ctx);
    warn_of(job, problem);
    unlock_for(user);
    return posting != NULL;
}
