// Opens the files of a directory that `perf record --threads` wrote, and notices any that is missing.
//
// The file `data` has the header and the records of perf's start. The rest are in data.0, data.1 and so on:
// one file for each of the kernel's buffers, numbered without gaps, even if it stays empty
// (perf_data__create_dir in perf's util/data.c, called by record__mmap_evlist in builtin-record.c). The
// ID_INDEX record lists the buffers, so it tells how many files there have to be.
#pragma once

#include "core/io/file.h"
#include "formats/perfdata/read/record.h"

struct pc_directory {
    struct pc_container *container;
    pc_name_vec names;
    size_t next_name;
    uint64_t files_expected, files_found;
    struct pc_source *source; // The file that is being read, or NULL.
    const char *name;         // Its name.
};

/** For a container that is no directory, this has no files. */
void pc_directory_init(struct pc_directory *directory, struct pc_container *container,
                       struct pc_arena *arena);
void pc_directory_deinit(struct pc_directory *directory);

void pc_directory_read_id_index(struct pc_directory *directory, const struct pc_record *record);
/** Makes the next file the `source`. After the last one, reports those that are missing and returns false. */
bool pc_directory_open_next(struct pc_directory *directory);
