#include "core/job/archive.h"

#include "core/base/text.h"
#include "core/io/encoded.h"
#include "core/job/detect.h"
#include "core/symbols/binary/zip.h"

#include <inttypes.h>

enum { MOST_DAMAGE_NOTES = 32 };

/** The archive itself, in row 0, or one within it. Only those around the open profile are kept open. */
struct level {
    const char *name;
    struct pc_member member; // In its parent.
    size_t parent;
    struct pc_source *source; // NULL while it is closed.
    pc_u32_vec companions;
};

struct found {
    const char *name;
    struct pc_member member;
    size_t level;
    const struct pc_format *format;
};

typedef PC_VEC(struct found) found_vec;

struct pc_archive {
    struct pc_arena arena;
    const struct pc_input *input;
    const struct pc_format *const *formats;
    const struct pc_format *only; // The format that --from names, or NULL.
    enum pc_unverified unverified;
    PC_VEC(struct level) levels;
    size_t open_level; // The innermost that is open.
    found_vec profiles, companions;
    struct found doubtful; // A member that counts as a profile only if it is the archive's one file.
    uint64_t passed_over, binaries;
    PC_VEC(struct pc_note) damage;
    uint64_t unpacked_bytes;
};

static void note_damage(struct pc_archive *archive, const char *name, uint64_t offset, const char *what) {
    if (archive->damage.count < MOST_DAMAGE_NOTES)
        PC_VEC_PUSH(&archive->arena, &archive->damage,
                    (struct pc_note){.input = name,
                                     .offset = offset,
                                     .text = pc_arena_text(&archive->arena, what, strlen(what))});
}

/* ---- Finding the profiles ---- */

bool pc_archive_is_app(const char *name) {
    return pc_zip_is_package_name(pc_bytes_str(name)) && !pc_bytes_ends(pc_bytes_str(name), ".zip");
}

bool pc_archive_doubts(const struct pc_format *format, enum pc_match match, struct pc_bytes head) {
    return match < PC_MATCH_LIKELY ||
           (strcmp(format->info.name, "folded") == 0 && !pc_text_contains(head, ";"));
}

/** Returns whether the member is a profile or a companion. */
static bool take(struct pc_archive *archive, struct found found, struct pc_source *source) {
    const struct pc_bytes head = pc_bytes_first(pc_source_peek(source, PC_PROBE_BYTES), PC_PROBE_BYTES);
    const enum pc_match match = pc_detect_format(archive->formats, head, &found.format);
    archive->binaries += pc_bytes_starts(head, "\177ELF");
    if (archive->only && match != PC_MATCH_CERTAIN && archive->only->probe(head) != PC_MATCH_NO)
        found.format = archive->only;
    if (archive->only && found.format != archive->only) {
        found.format = archive->only; // A text's first sample may lie beyond what a probe sees.
        archive->doubtful = found;
        return false;
    }
    if (!found.format)
        return false;
    if (!archive->only && pc_archive_doubts(found.format, match, head)) {
        archive->doubtful = found;
        return false;
    }
    if (!found.format->is_companion || !found.format->is_companion(head))
        return PC_VEC_PUSH(&archive->arena, &archive->profiles, found);
    pc_u32_vec *rows = &archive->levels.at[found.level].companions;
    return PC_VEC_PUSH(&archive->arena, rows, (uint32_t)archive->companions.count) &&
           PC_VEC_PUSH(&archive->arena, &archive->companions, found);
}

static void pass_over(struct pc_archive *archive, struct pc_source *source) {
    pc_source_verify_rest(source);
    archive->passed_over++;
    if (source->wrapper_damage)
        note_damage(archive, source->name, PC_NO_OFFSET, source->wrapper_damage);
}

// The limit on nesting bounds the recursion.
// NOLINTBEGIN(misc-no-recursion)
static void search_level(struct pc_archive *archive, size_t level, struct pc_source *source, unsigned depth);

static void search_inner(struct pc_archive *archive, const struct found *found, struct pc_source *source,
                         unsigned depth) {
    const struct level inner = {.name = found->name, .member = found->member, .parent = found->level};
    if (!pc_within_limit(source->ctx, PC_LIMIT_NESTING, depth, PC_NO_OFFSET) ||
        !pc_source_make_seekable(source))
        return;
    if (source->unverified && archive->unverified == PC_UNVERIFIED_REFUSE)
        pass_over(archive, source);
    else if (PC_VEC_PUSH(&archive->arena, &archive->levels, inner))
        search_level(archive, archive->levels.count - 1, source, depth);
}

static void search_member(struct pc_archive *archive, struct found found, struct pc_source *outer,
                          unsigned depth) {
    if (found.member.entry.refusal) {
        archive->passed_over++;
        note_damage(archive, found.name, PC_NO_OFFSET, found.member.entry.refusal);
        return;
    }
    // Damage to a profile is judged when that is read, where it costs no more than that profile.
    struct pc_source *source = pc_member_open(outer, &found.member, found.name, PC_UNVERIFIED_KEEP);
    if (source && pc_is_archive(source) && !pc_archive_is_app(found.name))
        search_inner(archive, &found, source, depth + 1);
    else if (source && (source = pc_encoded_open(source)) && !take(archive, found, source))
        pass_over(archive, source);
    pc_source_close(source);
}

static void search_level(struct pc_archive *archive, size_t level, struct pc_source *source, unsigned depth) {
    struct pc_members members;
    const char *name = archive->levels.at[level].name;
    pc_members_list(source, &archive->arena, &members);
    if (members.damage)
        note_damage(archive, name, members.damage_offset, members.damage);
    for (size_t i = 0; i < members.list.count && pc_poll(source->ctx); i++) {
        struct found found = {.member = members.list.at[i], .level = level};
        found.name = pc_arena_printf(&archive->arena, "%s/%s", name, found.member.entry.name);
        search_member(archive, found, source, depth);
    }
}
// NOLINTEND(misc-no-recursion)

/** What is no profile beside others may be one where it is all that the archive has. */
static void fall_back(struct pc_archive *archive) {
    if (archive->companions.count) {
        archive->profiles = archive->companions;
        for (size_t i = 0; i < archive->levels.count; i++)
            archive->levels.at[i].companions.count = 0;
    } else if (archive->passed_over == 1 && archive->doubtful.format) {
        archive->passed_over = archive->damage.count ? 1 : 0;
        PC_VEC_PUSH(&archive->arena, &archive->profiles, archive->doubtful);
    }
}

static void fail_without_profile(const struct pc_archive *archive) {
    struct pc_context *ctx = archive->arena.ctx;
    const struct pc_note *damage = archive->damage.count ? &archive->damage.at[0] : NULL;
    if (damage && damage->offset != PC_NO_OFFSET)
        pc_fail(ctx, PC_E_CORRUPT, "%s: offset %" PRIu64 ": %s; no profile could be saved", damage->input,
                damage->offset, damage->text);
    else if (damage)
        pc_fail(ctx, PC_E_CORRUPT, "%s: %s; no profile could be saved", damage->input, damage->text);
    else
        pc_fail_at(ctx, PC_E_FORMAT, PC_NO_OFFSET, "the archive has %" PRIu64 " file%s, and none is %s%s%s",
                   archive->passed_over, archive->passed_over == 1 ? "" : "s",
                   archive->only ? "of the format " : "a recording or profile that perfconv reads",
                   archive->only ? archive->only->info.name : "",
                   archive->binaries ? "; binaries are given with --symdir" : "");
}

struct pc_archive *pc_archive_create(const struct pc_job *job, const struct pc_format *const *formats,
                                     const struct pc_input *input, struct pc_source *source) {
    struct pc_archive *archive = pc_arena_create(job->ctx, sizeof *archive);
    const struct level top = {.name = source->name, .source = source};
    if (!archive || !PC_VEC_PUSH(&archive->arena, &archive->levels, top)) {
        pc_arena_destroy(archive);
        pc_source_close(source);
        return NULL;
    }
    archive->input = input;
    archive->formats = formats;
    archive->only = pc_reader_named(formats, job->ctx, job->options->from);
    archive->unverified = job->options->salvage_unverified ? PC_UNVERIFIED_KEEP : PC_UNVERIFIED_REFUSE;
    if (pc_source_make_seekable(source)) {
        pc_source_share_limit(source, &archive->unpacked_bytes);
        search_level(archive, 0, source, 1);
    }
    archive->unpacked_bytes = 0; // The limit holds for the search and for the reading, each.
    if (archive->profiles.count == 0)
        fall_back(archive);
    if (archive->profiles.count == 0)
        fail_without_profile(archive);
    if (pc_ok(job->ctx))
        return archive;
    pc_archive_destroy(archive);
    return NULL;
}

void pc_archive_destroy(struct pc_archive *archive) {
    for (size_t i = archive ? archive->levels.count : 0; i-- > 0;)
        pc_source_close(archive->levels.at[i].source);
    pc_arena_destroy(archive);
}

/* ---- What was found ---- */

size_t pc_archive_count(const struct pc_archive *archive) {
    return archive->profiles.count;
}

const char *pc_archive_full_name(const struct pc_archive *archive, size_t index) {
    return archive->profiles.at[index].name;
}

const char *pc_archive_name(const struct pc_archive *archive, size_t index) {
    const size_t skipped = strlen(archive->levels.at[0].name) + strlen("/");
    return index < archive->profiles.count ? archive->profiles.at[index].name + skipped : NULL;
}

const struct pc_input *pc_archive_input(const struct pc_archive *archive) {
    return archive->input;
}

const struct pc_context *pc_archive_context(const struct pc_archive *archive) {
    return archive->arena.ctx;
}

void pc_archive_report(const struct pc_archive *archive, const struct pc_job *job) {
    struct pc_report *report = job->report;
    const char *name = archive->levels.at[0].name, *input_name = report->input_name;
    for (size_t i = 0; i < archive->damage.count; i++) {
        report->input_name = archive->damage.at[i].input;
        pc_report_damage(report, job->ctx, archive->damage.at[i].offset, "%s", archive->damage.at[i].text);
    }
    report->input_name = input_name;
    pc_report_note(report, PC_NOTE_OMITTED, "not-a-profile", archive->passed_over,
                   "members of archives that are no %s",
                   archive->only ? "profiles of the format that --from names" : "profiles");
    if (archive->binaries && !(job->options->symdirs && job->options->symdirs[0]))
        pc_report_note(report, PC_NOTE_HINT, "archive-has-binaries", 0,
                       "%s holds binaries; give it to --symdir too for their names", name);
}

void pc_archive_check_merge(const struct pc_archive *archive, const struct pc_job *job) {
    const struct found *profiles = archive->profiles.at;
    size_t other = 1;
    while (other < archive->profiles.count && profiles[other].format == profiles[0].format)
        other++;
    if (other < archive->profiles.count)
        pc_report_note(job->report, PC_NOTE_WARNING, "mixed-formats", 0,
                       "%s holds both %s and %s, which are added up; --from takes one format only",
                       archive->levels.at[0].name, profiles[0].format->info.name,
                       profiles[other].format->info.name);
}

/* ---- Reading a profile ---- */

static bool is_within(const struct pc_archive *archive, size_t level, size_t outer) {
    while (level > outer)
        level = archive->levels.at[level].parent;
    return level == outer;
}

/** Profiles are listed in the order of the archive, so going through them opens each level once. */
static struct pc_source *open_level(struct pc_archive *archive, size_t wanted) {
    struct level *levels = archive->levels.at;
    for (; !is_within(archive, wanted, archive->open_level);
         archive->open_level = levels[archive->open_level].parent) {
        pc_source_close(levels[archive->open_level].source);
        levels[archive->open_level].source = NULL;
    }
    while (archive->open_level != wanted) {
        size_t next = wanted;
        while (levels[next].parent != archive->open_level)
            next = levels[next].parent;
        struct pc_source *source = pc_member_open(levels[archive->open_level].source, &levels[next].member,
                                                  levels[next].name, archive->unverified);
        if (!source || !pc_source_make_seekable(source)) {
            pc_source_close(source);
            return NULL;
        }
        levels[next].source = source;
        archive->open_level = next;
    }
    return levels[wanted].source;
}

static struct pc_source *open_found(struct pc_archive *archive, const struct found *found) {
    struct pc_source *outer = open_level(archive, found->level);
    return outer ? pc_member_open(outer, &found->member, found->name, archive->unverified) : NULL;
}

struct pc_source *pc_archive_open_profile(struct pc_archive *archive, size_t index) {
    return open_found(archive, &archive->profiles.at[index]);
}

/** The layer that gives a profile, and then each of its companions. */
struct joined {
    struct pc_archive *archive;
    const struct found *profile;
    size_t next; // Among the companions of its level.
    struct pc_source *companion;
};

static void close_companion(void *state) {
    struct joined *joined = state;
    pc_source_close(joined->companion);
    joined->companion = NULL;
}

/** False if there is none left. */
static bool open_next_companion(struct joined *joined) {
    struct pc_archive *archive = joined->archive;
    const pc_u32_vec *rows = &archive->levels.at[joined->profile->level].companions;
    while (joined->next < rows->count) {
        const struct found *found = &archive->companions.at[rows->at[joined->next++]];
        if (found->format == joined->profile->format) {
            close_companion(joined);
            joined->companion = open_found(archive, found);
            // Each profile reads it again, and opening it costs something however small it is.
            return joined->companion &&
                   pc_expand(archive->arena.ctx, 1, PC_MAX(found->member.entry.stored_size, PC_PROBE_BYTES));
        }
    }
    return false;
}

static size_t read_joined(void *state, struct pc_source *source, struct pc_source *inner, uint64_t offset,
                          uint8_t *to, size_t size) {
    (void)offset;
    struct joined *joined = state;
    for (;;) {
        struct pc_source *part = joined->companion ? joined->companion : inner;
        const struct pc_bytes next = pc_bytes_first(pc_source_peek(part, 1), size);
        if (next.size) {
            memcpy(to, next.data, next.size);
            pc_source_advance(part, next.size);
            return next.size;
        }
        source->unverified |= part->unverified;
        if (part->wrapper_damage) { // What came next would be taken for the rest of its last record.
            source->wrapper_damage =
                pc_arena_printf(&source->arena, "%s: %s", part->name, part->wrapper_damage);
            return 0;
        }
        if (!open_next_companion(joined))
            return 0;
    }
}

struct pc_source *pc_archive_append_companions(struct pc_archive *archive, size_t index,
                                               struct pc_source *source) {
    const struct found *profile = &archive->profiles.at[index];
    if (!profile->format->is_companion || archive->levels.at[profile->level].companions.count == 0)
        return source;
    void *state = NULL;
    source = pc_source_open_layer(source, read_joined, sizeof(struct joined), &state);
    if (source) {
        *(struct joined *)state = (struct joined){.archive = archive, .profile = profile};
        pc_arena_own(&source->arena, state, close_companion);
    }
    return source;
}
