// The layout of a zip file, with Zip64: its directory, its local headers, and its deflated entries.
//
// Archives of profiles (archive.h) and of binaries (core/symbols/binary/zip.h) keep their bytes in different
// places, so the parser reads through a function. The layout is that of PKWARE's APPNOTE.TXT.
#pragma once

#include "core/base/cursor.h"
#include "core/io/source.h"

enum { PC_ZIP_LOCAL_HEADER_BYTES = 30 };

struct pc_zip_file {
    uint64_t size;
    /** Reads exactly that part, or returns false. */
    bool (*read)(void *user, uint64_t offset, void *data, size_t size);
    void *user;
};

struct pc_zip_entry {
    const char *name; // The parser leaves this and `next_namesake` to whoever keeps the entry.
    uint64_t header_offset, stored_size, size;
    uint32_t crc;
    uint32_t next_namesake; // 1 + its index, or 0.
    bool is_deflated;
    bool is_cut;         // The file ends in it, so `size` and `crc` are of no use.
    const char *refusal; // Why its content cannot be read, such as "it is encrypted"; or NULL.
};

/** Whether `head` begins as a zip file does, even an empty one. */
bool pc_zip_probe(struct pc_bytes head);

struct pc_zip_directory {
    uint64_t offset, size;
};

/** Finds the central directory from the end of the file. False if there is none. */
bool pc_zip_find_directory(struct pc_context *ctx, const struct pc_zip_file *file,
                           struct pc_zip_directory *out);
/** Takes the next entry off the directory's bytes. False at their end, or with the cursor failed. */
bool pc_zip_next_entry(struct pc_cursor *directory, struct pc_zip_entry *out, struct pc_bytes *name_out);
/** Where an entry's bytes begin. False if its local header is not there. */
bool pc_zip_content_offset(const struct pc_zip_file *file, const struct pc_zip_entry *entry, uint64_t *out);

/** For a file that has lost its directory: reads the entry whose local header is at the offset of a seekable
 *  source, and moves past it. The name goes into `arena`. False if there is no such header. */
bool pc_zip_next_local_entry(struct pc_source *source, struct pc_arena *arena, struct pc_zip_entry *out);

/** Takes over `stored`, which has the bytes of a deflated entry or is NULL, and returns its content. Damage
 *  is treated as by pc_compressed_open(). NULL if the context failed. */
struct pc_source *pc_zip_inflate(struct pc_source *stored, const struct pc_zip_entry *entry,
                                 bool keeps_unverified);
/** Whether a seekable source with the bytes of an entry that is not deflated has its checksum. Rewinds it. */
bool pc_zip_checksum_matches(struct pc_source *stored, const struct pc_zip_entry *entry);
