// The members of a zip or tar archive, each of which can be opened as a source.
//
// Nothing is unpacked to disk, so a member's name is only ever text. A zip file is read by its directory. If
// that is lost or broken, as when a download was cut short, it is read from the front by its local headers.
#pragma once

#include "core/io/container.h"
#include "core/io/zip.h"

struct pc_member {
    uint64_t offset;           // Of its bytes in the archive.
    struct pc_zip_entry entry; // A tar's member is described as a stored entry.
    bool has_checksum;
};

struct pc_members {
    PC_VEC(struct pc_member) list; // The files that are not empty, in the archive's order. None overlap.
    const char *damage;            // Why members may be missing; or NULL.
    uint64_t damage_offset;
};

/** Whether the source, which is at offset 0, is an archive. It waits for a tar's whole header only if the
 *  first bytes could be the start of one. */
bool pc_is_archive(struct pc_source *source);
/** Makes the source of an archive seekable, and lists it. False if the context failed. */
bool pc_members_list(struct pc_source *archive, struct pc_arena *arena, struct pc_members *out);
/** Opens a member that has no `refusal`, and takes its layers of compression off. Several may be open at
 * once. `archive` and `name` are borrowed. NULL if the context failed. */
struct pc_source *pc_member_open(struct pc_source *archive, const struct pc_member *member, const char *name,
                                 enum pc_unverified unverified);
