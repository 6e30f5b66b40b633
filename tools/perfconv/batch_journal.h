// What earlier runs of a batch have finished: a file in the output folder, with a line for each output.
#pragma once

#include "text.h"

#include <stdbool.h>
#include <stdint.h>

/** Any thread may look up and add. A lookup sees only what was there when it was opened. */
struct pc_cli_journal {
    int fd;
    struct pc_cli_journal_entry *entries;
    size_t count;
};

/** False with `errno` set if it cannot be read and written. Close it either way. */
bool pc_cli_journal_open(struct pc_cli_journal *journal, const char *folder);
void pc_cli_journal_close(struct pc_cli_journal *journal);

/** `key` and `value` hold no tab and no line feed. */
bool pc_cli_journal_add(const struct pc_cli_journal *journal, const char *key, const char *value);
/** A value to free, or NULL. */
char *pc_cli_journal_find(const struct pc_cli_journal *journal, const char *key);
