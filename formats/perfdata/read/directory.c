#include "formats/perfdata/read/directory.h"

#include "core/base/text.h"

#include <inttypes.h>

enum { MOST_BUFFERS = 1 << 20, ID_INDEX_ENTRY_BYTES = 32 };

void pc_directory_init(struct pc_directory *directory, struct pc_container *container,
                       struct pc_arena *arena) {
    *directory = (struct pc_directory){.container = container};
    // `perf record --kcore` makes a directory too, but without this feature and without such files.
    if (container->dialect == PC_DIALECT_PERF &&
        pc_header_has_feature(&container->header, PC_FEATURE_DIR_FORMAT))
        directory->files_expected = 1;
    if (container->has_more_files && !pc_file_list(arena, container->source->path, &directory->names))
        pc_fail_at(arena->ctx, PC_E_IO, PC_NO_OFFSET, "cannot list the directory");
}

void pc_directory_deinit(struct pc_directory *directory) {
    pc_source_close(directory->source);
    directory->source = NULL;
}

void pc_directory_read_id_index(struct pc_directory *directory, const struct pc_record *record) {
    struct pc_cursor body = pc_record_body(directory->container, record);
    struct pc_bytes entries = pc_cursor_array(&body, pc_cursor_u64(&body), ID_INDEX_ENTRY_BYTES);
    for (size_t at = 0; directory->files_expected && at < entries.size; at += ID_INDEX_ENTRY_BYTES) {
        uint64_t buffer = pc_load64(entries.data + at + 8, directory->container->header.big_endian);
        if (buffer < MOST_BUFFERS)
            directory->files_expected = PC_MAX(directory->files_expected, buffer + 1);
    }
}

/** Only perf's own way of writing the number counts, so that no two names have the same one. */
static bool number_of(const char *name, uint64_t *out) {
    struct pc_bytes digits = pc_bytes_after(pc_bytes_str(name), strlen("data."));
    return pc_bytes_starts(pc_bytes_str(name), "data.") && pc_text_number(digits, 10, out) &&
           *out < MOST_BUFFERS && (digits.size == 1 || digits.data[0] != '0');
}

static void report_missing(struct pc_directory *d) {
    if (d->files_found >= d->files_expected)
        return;
    if (d->container->has_more_files)
        PC_DAMAGE(d->container, PC_NO_OFFSET,
                  "the directory lacks %" PRIu64 " of its files data.0 to data.%" PRIu64
                  ", and the samples in them",
                  d->files_expected - d->files_found, d->files_expected - 1);
    else
        PC_DAMAGE(d->container, PC_NO_OFFSET,
                  "this is only the file `data` of a directory, whose other files hold the samples; name the "
                  "directory");
    d->files_found = d->files_expected;
    d->container->gaps++;
}

bool pc_directory_open_next(struct pc_directory *directory) {
    while (directory->next_name < directory->names.count) {
        const char *name = directory->names.at[directory->next_name++];
        uint64_t number = 0;
        if (!number_of(name, &number))
            continue;
        directory->files_found++;
        directory->files_expected = PC_MAX(directory->files_expected, number + 1);
        struct pc_source *file = pc_source_open_sibling(directory->container->source, name);
        if (file) {
            pc_source_close(directory->source);
            directory->source = file;
            directory->name = name;
            return true;
        }
        PC_DAMAGE(directory->container, PC_NO_OFFSET, "its file %s cannot be read", name);
        directory->container->gaps++;
    }
    report_missing(directory);
    return false;
}
