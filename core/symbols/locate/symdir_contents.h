// What one file of a --symdir holds: itself, if it is a binary or a file of symbols, or the entries of an
// archive.
//
// A zip file has a directory, so of a deflated entry only the beginning is inflated here, where the build id
// is. The rest waits until a recording needs that build. A tar file can only be read from front to back, so
// its binaries are unpacked at once. Archives may lie in archives, as in `perf archive --all`.
#pragma once

#include "core/symbols/binary/zip.h"
#include "core/symbols/locate/scratch_file.h"

enum pc_symdir_key {
    PC_SYMDIR_NAME, // Of an ELF file, without an ending such as ".debug"; or of a .dwo or .dwp file.
    PC_SYMDIR_ELF_ID,
    PC_SYMDIR_BREAKPAD_ID,
    PC_SYMDIR_BREAKPAD_SHORT_ID, // The file has only the first 16 bytes of the build id.
    PC_SYMDIR_KALLSYMS_ID,       // That of the kernel under which it is filed.
};

struct pc_symdir_item {
    const char *name; // For PC_SYMDIR_NAME, or "".
    const char *id;   // As pc_build_id_key() gives it, or "".
    enum pc_symdir_key id_kind;
    struct pc_byte_range range;
    struct pc_zip_entry entry; // If it `is_deflated`, the range is still to be inflated.
};

struct pc_symdir_contents {
    PC_VEC(struct pc_symdir_item) items;
    const char *problem; // Why some of it could not be read, as a message; or NULL.
};

/** Everything goes into `arena`. In a folder, a file is taken for an archive only by its name; one that the
 * user `has_named` is judged by its content. */
void pc_symdir_contents_read(struct pc_arena *arena, struct pc_scratch_file *scratch,
                             struct pc_byte_range file, bool has_named, struct pc_symdir_contents *out);
/** Makes the item's range that of its content. If the entry is bad it returns false, with a message in
 * `arena`. */
bool pc_symdir_item_inflate(struct pc_arena *arena, struct pc_scratch_file *scratch,
                            struct pc_symdir_item *item, const char **problem_out);
