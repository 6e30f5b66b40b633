// A line is a key, a tab and a value. Memory holds only each key's hash and where its line is.
#include "batch_journal.h"

#include "files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pc_cli_journal_entry {
    uint64_t hash;
    off_t offset;
    size_t size; // Without the line feed.
};

/** FNV-1a, up to a tab. */
static uint64_t hash_key(const char *key) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *key && *key != '\t'; key++)
        hash = (hash ^ (unsigned char)*key) * UINT64_C(0x100000001b3);
    return hash;
}

static int by_hash(const void *left, const void *right) {
    uint64_t a = ((const struct pc_cli_journal_entry *)left)->hash;
    uint64_t b = ((const struct pc_cli_journal_entry *)right)->hash;
    return (a > b) - (a < b);
}

/** Cuts off a last line that a killed run left unfinished. */
static bool load(struct pc_cli_journal *journal, FILE *file) {
    char *line = NULL;
    size_t capacity = 0;
    off_t offset = 0;
    ssize_t length = 0;
    while ((length = getline(&line, &capacity, file)) > 0 && line[length - 1] == '\n') {
        if ((journal->count & (journal->count - 1)) == 0)
            journal->entries =
                pc_cli_resize(journal->entries, 2 * journal->count + 1, sizeof *journal->entries);
        journal->entries[journal->count++] =
            (struct pc_cli_journal_entry){hash_key(line), offset, (size_t)length - 1};
        offset += length;
    }
    free(line);
    if (journal->count)
        qsort(journal->entries, journal->count, sizeof *journal->entries, by_hash);
    return !ferror(file) && (length <= 0 || ftruncate(journal->fd, offset) == 0);
}

bool pc_cli_journal_open(struct pc_cli_journal *journal, const char *folder) {
    char *path = pc_cli_format("%s/.perfconv-batch", folder);
    *journal = (struct pc_cli_journal){.fd = -1};
    if (pc_cli_make_parents(path))
        journal->fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    FILE *file = journal->fd < 0 ? NULL : fopen(path, "r");
    bool loaded = file && load(journal, file);
    if (file)
        fclose(file);
    free(path);
    return loaded;
}

void pc_cli_journal_close(struct pc_cli_journal *journal) {
    if (journal->fd >= 0)
        close(journal->fd);
    free(journal->entries);
}

bool pc_cli_journal_add(const struct pc_cli_journal *journal, const char *key, const char *value) {
    char *line = pc_cli_format("%s\t%s\n", key, value);
    bool written = pc_cli_write_all(journal->fd, line, strlen(line));
    free(line);
    return written;
}

char *pc_cli_journal_find(const struct pc_cli_journal *journal, const char *key) {
    struct pc_cli_journal_entry wanted = {.hash = hash_key(key)};
    const struct pc_cli_journal_entry *entry =
        journal->count ? bsearch(&wanted, journal->entries, journal->count, sizeof wanted, by_hash) : NULL;
    if (!entry)
        return NULL;
    size_t length = strlen(key);
    char *line = pc_cli_resize(NULL, entry->size + 1, 1);
    line[entry->size] = '\0';
    // A second tab is the key of a line that was appended to an unfinished one, on a full disk.
    bool found = pread(journal->fd, line, entry->size, entry->offset) == (ssize_t)entry->size &&
                 strncmp(line, key, length) == 0 && line[length] == '\t' && !strchr(line + length + 1, '\t');
    char *value = found ? pc_cli_format("%s", line + length + 1) : NULL;
    free(line);
    return value;
}
