// The inside of the public output handle: where a job's bytes go, and what they must not harm.
//
// Before a sink is opened on an output, the output is shown each file that the job reads. It refuses to
// replace any of them, and takes on their restrictions on who may read (permissions.h).
#pragma once

#include "core/io/permissions.h"
#include "core/io/source.h"

enum pc_output_kind { PC_OUTPUT_PATH, PC_OUTPUT_FD, PC_OUTPUT_MEMORY, PC_OUTPUT_CALLBACK };

struct pc_output {
    enum pc_output_kind kind;
    const char *name; // The path, for PC_OUTPUT_PATH.
    int fd;
    bool (*write)(void *user, const void *data, size_t size);
    void *user;
    bool (*add_side_file)(void *user, const char *name, const void *data, size_t size); // May be NULL.
    void *side_files_user;
    bool is_deferred;    // A file takes its name only at pc_output_publish(), after the job.
    bool keeps_existing; // A file fails to take a name that is taken.

    /* Of the last job. */
    struct pc_permissions permissions;
    int error;                  // The `errno` with which writing failed, or 0.
    struct pc_staging *waiting; // A deferred file that is whole.
    uint8_t *memory;            // From malloc(), since it outlives the job.
    size_t memory_size;
};

/** Forgets the last job's permissions and error, and discards a file that still waits. */
void pc_output_reset(struct pc_output *output);

/* ---- Guards. Each fails the context with PC_E_USAGE, and returns pc_ok(). ---- */

/** For an input, with the members of a directory recording and the side folder INPUT.symfs. */
bool pc_output_guard_input(struct pc_output *output, struct pc_context *ctx, const struct pc_input *input);
/** For a file that `option` names. A folder is passed over. */
bool pc_output_guard_file(struct pc_output *output, struct pc_context *ctx, const char *path,
                          const struct pc_option_info *option);
/** For an output that is no recording: it may not replace one, which could not be made again from it. */
bool pc_output_guard_recording(const struct pc_output *output, struct pc_context *ctx);
/** For a path that is about to be replaced: it may not be read-only. */
bool pc_output_guard_read_only(const struct pc_output *output, struct pc_context *ctx);

/* ---- For a deferred output. Each does nothing unless a file waits, and returns pc_ok(). ---- */

/** Waits until the file is on disk, after which little can go wrong. */
bool pc_output_sync(struct pc_output *output, struct pc_context *ctx);
bool pc_output_publish(struct pc_output *output, struct pc_context *ctx);

/** Fails the context with `errno` as the reason why `name` cannot be written, unless it has failed already.
 */
bool pc_output_fail(struct pc_output *output, struct pc_context *ctx, const char *name);
