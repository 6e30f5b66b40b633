#include "core/io/staging_manifest.h"

#include "core/base/text.h"
#include "core/io/file.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct pc_bytes pc_manifest_heading(void) {
    return pc_bytes_str(
        "perfconv replaces the files that it wrote here along with their recording. Their hashes:\n");
}

static uint64_t hash_of_name(const char *name, uint64_t size) {
    return XXH3_64bits_withSeed(name, strlen(name), size);
}

static uint64_t hash_of_content(struct pc_bytes content) {
    return XXH3_64bits(content.data, content.size);
}

void pc_manifest_add_line(struct pc_buffer *out, const char *name, struct pc_bytes content) {
    pc_buffer_printf(out, "%016" PRIx64 " %016" PRIx64 "\n", hash_of_name(name, content.size),
                     hash_of_content(content));
}

bool pc_tree_list(struct pc_arena *arena, const char *root, pc_tree_vec *out) {
    pc_name_vec names = {0};
    PC_VEC_PUSH(arena, out, (struct pc_tree_entry){.path = root, .name = ""});
    for (size_t i = 0; i < out->count; i++) {
        const char *path = out->at[i].path;
        names.count = 0;
        if (!pc_os_link_status(path, &out->at[i].status) ||
            (out->at[i].status.kind == PC_OS_FOLDER && !pc_file_list(arena, path, &names)))
            return false;
        for (size_t k = 0; k < names.count; k++) {
            const char *child = pc_arena_printf(arena, "%s/%s", path, names.at[k]);
            if (pc_ok(arena->ctx))
                PC_VEC_PUSH(arena, out, (struct pc_tree_entry){.path = child, .name = child + strlen(root)});
        }
    }
    return pc_ok(arena->ctx);
}

/** The manifest of perfconv 1.0.0 lists nothing. That release wrote `kallsyms`, and ELF files for the machine
 *  EM_NONE, which no linker makes. */
static bool is_from_first_release(struct pc_context *ctx, const struct pc_tree_entry *entry) {
    enum { MACHINE_OFFSET = 18 };
    uint8_t head[MACHINE_OFFSET + 2];
    int fd = pc_file_open(ctx, entry->path, NULL);
    bool is_stub = fd >= 0 && pc_file_read_at(fd, 0, head, sizeof head) && memcmp(head, "\177ELF", 4) == 0 &&
                   pc_load_le16(head + MACHINE_OFFSET) == 0;
    if (fd >= 0)
        pc_os_close(fd);
    return is_stub || strcmp(entry->name, "/kallsyms") == 0;
}

void pc_manifest_mark(struct pc_arena *arena, pc_tree_vec *tree) {
    struct pc_buffer text = {.arena = arena};
    if (!tree->count ||
        !pc_file_read_all(pc_arena_printf(arena, "%s" PC_MANIFEST_NAME, tree->at[0].path), &text))
        return;
    bool has_no_list =
        pc_bytes_is(pc_buffer_view(&text), "perfconv replaces this folder with its recording.\n");
    struct pc_map listed = {0}; // From the hash of a name to part of the hash of its content.
    for (struct pc_bytes rest = pc_buffer_view(&text); rest.size;) {
        struct pc_bytes line = pc_text_split(&rest, '\n');
        uint64_t name = 0, content = 0;
        if (pc_text_number(pc_text_split(&line, ' '), 16, &name) && pc_text_number(line, 16, &content))
            pc_map_put(arena, &listed, name, 0, (uint32_t)content | 1);
    }
    for (size_t i = 0; i < tree->count; i++) {
        struct pc_tree_entry *entry = &tree->at[i];
        if (entry->status.kind != PC_OS_REGULAR)
            continue;
        uint32_t content = pc_map_get(&listed, hash_of_name(entry->name, entry->status.size), 0);
        text.size = 0;
        entry->is_ours = has_no_list ? is_from_first_release(arena->ctx, entry)
                                     : content && pc_file_read_all(entry->path, &text) &&
                                           content == ((uint32_t)hash_of_content(pc_buffer_view(&text)) | 1);
    }
}
