// The temporary file into which a cache unpacks what cannot be read in place: compressed entries of archives,
// and lists that come through a pipe.
//
// It only grows, so a range in it stays valid, and any thread may read that without a lock. The file has no
// name, and so cannot be left behind.
#pragma once

#include "core/os/thread.h"
#include "core/symbols/binary/byte_range.h"

struct pc_scratch_file {
    struct pc_os_mutex lock;
    int fd; // -1 until it is needed.
    uint64_t size;
    struct pc_file_identity pipe; // The last that was read, as it was afterwards.
    struct pc_byte_range pipe_content;
};

void pc_scratch_file_init(struct pc_scratch_file *scratch);
void pc_scratch_file_deinit(struct pc_scratch_file *scratch);

/** Copies the rest of `source`. The range borrows `name`. False if the source's context failed, which it does
 * if the file would pass the limit on unpacked data. */
bool pc_scratch_file_add(struct pc_scratch_file *scratch, struct pc_source *source, const char *name,
                         struct pc_byte_range *out);
/** The content of a pipe. It can be read only once, so the inputs and jobs after the first get that copy. */
bool pc_scratch_file_add_pipe(struct pc_scratch_file *scratch, struct pc_context *ctx, const char *path,
                              struct pc_byte_range *out);
