#include "stamp.h"

#include "core/base/hash.h"
#include "core/os/system.h"

#include <errno.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// A larger tree, such as that of `--symfs /`, takes too long to go through. It counts as always changed.
enum { MOST_FILES = 1 << 20 };

static void add_hash(struct pc_cli_stamp *stamp, struct pc_bytes bytes, uint64_t seed) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    stamp->low += hash.low64;
    stamp->high += hash.high64;
}

void pc_cli_stamp_bytes(struct pc_cli_stamp *stamp, struct pc_bytes bytes) {
    add_hash(stamp, bytes, 0);
}

struct walk {
    struct pc_cli_stamp *stamp;
    struct pc_arena *arena;
    const struct pc_cli_exclusions *excluded;
    struct pc_map seen; // Folders, since links can lead in a circle.
    size_t files;
    char path[PC_OS_PATH_BYTES];
};

static void add_numbers(struct walk *walk, const uint64_t *numbers, size_t count) {
    add_hash(walk->stamp, pc_bytes_of(numbers, count * sizeof *numbers),
             XXH3_64bits(walk->path, strlen(walk->path)));
}

static void add_number(struct walk *walk, uint64_t number) {
    add_numbers(walk, &number, 1);
}

static bool is_excluded(const struct walk *walk, const struct pc_os_status *status) {
    for (size_t i = 0; walk->excluded && i < walk->excluded->count; i++)
        if (pc_os_same_file(status, &walk->excluded->at[i]))
            return true;
    return false;
}

static void add_current(struct walk *walk, bool is_root);

static bool add_child(void *user, const char *name) {
    struct walk *walk = user;
    size_t length = strlen(walk->path);
    if (length + 1 + strlen(name) < sizeof walk->path) { // No job could open a longer one.
        walk->path[length] = '/';
        memcpy(walk->path + length + 1, name, strlen(name) + 1);
        add_current(walk, false);
        walk->path[length] = '\0';
    }
    return ++walk->files < MOST_FILES;
}

/** The longest path that the system takes bounds the recursion. */
static void add_current(struct walk *walk, bool is_root) {
    struct pc_os_status status;
    if (!pc_os_status(walk->path, &status)) {
        add_number(walk, (uint64_t)errno);
    } else if (!is_root && is_excluded(walk, &status)) {
        return;
    } else if (status.kind == PC_OS_REGULAR) {
        const uint64_t numbers[] = {status.inode, status.size, status.modified_ns, status.changed_ns};
        add_numbers(walk, numbers, PC_COUNT(numbers));
    } else if (status.kind == PC_OS_FOLDER &&
               !pc_map_get(&walk->seen, status.inode, (uint32_t)status.device) &&
               pc_map_put(walk->arena, &walk->seen, status.inode, (uint32_t)status.device, 1) &&
               !pc_os_list(walk->path, add_child, walk)) {
        add_number(walk, pc_os_wall_ns()); // Its files may still be within a job's reach.
    }
}

void pc_cli_stamp_path(struct pc_cli_stamp *stamp, struct pc_arena *arena, const char *path,
                       const struct pc_cli_exclusions *excluded) {
    struct walk walk = {.stamp = stamp, .arena = arena, .excluded = excluded};
    memcpy(walk.path, path, PC_MIN(strlen(path), sizeof walk.path - 1));
    add_current(&walk, true);
    if (walk.files >= MOST_FILES)
        add_number(&walk, pc_os_wall_ns());
}

void pc_cli_stamp_with_symfs(struct pc_cli_stamp *stamp, struct pc_arena *arena, const char *path) {
    pc_cli_stamp_path(stamp, arena, path, NULL);
    pc_cli_stamp_path(stamp, arena, pc_arena_printf(arena, "%s.symfs", path), NULL);
}

struct neighbours {
    struct pc_cli_stamp *stamp;
    struct pc_arena *arena;
    const char *folder;
};

static bool add_if_jit_file(void *user, const char *name) {
    const struct neighbours *neighbours = user;
    struct pc_bytes text = pc_bytes_str(name);
    if ((pc_bytes_starts(text, "perf-") && pc_bytes_ends(text, ".map")) ||
        (pc_bytes_starts(text, "jit-") && pc_bytes_ends(text, ".dump")))
        pc_cli_stamp_path(neighbours->stamp, neighbours->arena,
                          pc_arena_printf(neighbours->arena, "%s%s", neighbours->folder, name), NULL);
    return true;
}

void pc_cli_stamp_jit_files(struct pc_cli_stamp *stamp, struct pc_arena *arena, const char *folder) {
    pc_os_list(*folder ? folder : ".", add_if_jit_file,
               &(struct neighbours){.stamp = stamp, .arena = arena, .folder = folder});
}
