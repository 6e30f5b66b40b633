// Goes through the members of a tar archive in one pass: ustar, with GNU's and pax's long names and sizes.
//
// Nothing is unpacked to disk, so a member's name is only ever text. Its content is a slice of the archive:
//
//     for (struct pc_tar_member member; pc_tar_next(&tar, &member);) {
//         struct pc_source *content = pc_source_open_slice(tar.source, member.size, member.name);
//         ...
//         pc_source_close(content);
//     }
#pragma once

#include "core/base/buffer.h"
#include "core/io/source.h"

enum { PC_TAR_BLOCK_BYTES = 512 };

struct pc_tar {
    struct pc_source *source;
    uint64_t next_offset;
    struct pc_buffer name;
    const char *damage; // Why the members ended early, at `next_offset`; or NULL.
};

/** A regular file, whose content begins at the source's offset. Folders, links and devices are passed over.
 */
struct pc_tar_member {
    const char *name; // Valid until the next member.
    uint64_t size;
};

/** Whether `head`, of at least a block, begins as an archive does. */
bool pc_tar_probe(struct pc_bytes head);
void pc_tar_init(struct pc_tar *tar, struct pc_source *source, struct pc_arena *arena);
/** False at the end, after damage, or if the context failed. */
bool pc_tar_next(struct pc_tar *tar, struct pc_tar_member *out);
