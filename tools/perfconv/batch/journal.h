// What earlier runs of a batch have finished: the file .perfconv-batch in the output folder, with a line for
// each output (journal_line.h). Lines are only ever appended. Memory holds where each line is, and not its
// text.
//
// A run holds a lock on the journal, so that two do not mix their outputs in one folder.
#pragma once

#include "core/base/hash.h"
#include "core/io/permissions.h"
#include "journal_line.h"
#include "tools/perfconv/scratch.h"

/** It must not move. */
struct pc_cli_journal {
    struct pc_cli_scratch memory; // Its context has the first failure.
    const char *path;
    int fd;
    struct pc_map by_stamp; // 1 + an index into `places`. Neither changes once the journal is open.
    PC_VEC(struct pc_range) places;
    struct pc_map outputs; // The sizes and times of the files that we wrote.
};

/** Makes the folder if need be. False if the context failed. Close the journal either way. */
bool pc_cli_journal_open(struct pc_cli_journal *journal, const char *folder);
void pc_cli_journal_close(struct pc_cli_journal *journal);

/** For any thread. It sees only the lines that were there at the start. The report lives in `arena`. */
bool pc_cli_journal_find(const struct pc_cli_journal *journal, struct pc_cli_stamp stamp,
                         struct pc_arena *arena, struct pc_cli_journal_line *out);

/* These two are for one thread at a time. */

/** A report tells of its input, so the journal takes on the input's `permissions`. Returns pc_ok(). */
bool pc_cli_journal_add(struct pc_cli_journal *journal, const struct pc_cli_journal_line *line,
                        const struct pc_permissions *permissions);
/** Whether a batch wrote this file, and it has not been changed since. */
bool pc_cli_journal_has_output(const struct pc_cli_journal *journal, const struct pc_os_status *file);
