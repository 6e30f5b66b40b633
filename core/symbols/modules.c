#include "core/symbols/modules.h"

#include "core/base/text.h"

#define KERNEL_PATH "[kernel.kallsyms]"

void pc_modules_init(struct pc_modules *modules, struct pc_arena *arena, struct pc_finder *finder) {
    *modules = (struct pc_modules){
        .job = finder->job, .arena = arena, .recording = finder->paths.recording, .finder = finder};
}

/** The kernel's mapping has several names, but its symbols and build id are stored under one. */
static const struct pc_stored_file *find_stored(const struct pc_recording *recording, struct pc_bytes path,
                                                enum pc_module_kind kind) {
    const struct pc_stored_file *stored = recording ? pc_recording_find_file(recording, path) : NULL;
    if (recording && !stored && kind == PC_MODULE_KERNEL)
        return pc_recording_find_file(recording, pc_bytes_str(KERNEL_PATH));
    return stored;
}

static struct pc_known_file *know_file(struct pc_modules *modules, const struct pc_stored_file *stored) {
    uint32_t index = pc_map_get(&modules->file_index, (uintptr_t)stored, 0);
    if (index)
        return modules->files.at[index - 1];
    struct pc_known_file *file = PC_NEW(modules->arena, struct pc_known_file);
    if (!file || !PC_VEC_PUSH(modules->arena, &modules->files, file))
        return NULL;
    pc_map_put(modules->arena, &modules->file_index, (uintptr_t)stored, 0, (uint32_t)modules->files.count);
    return file;
}

const struct pc_stored_file *pc_modules_stored(struct pc_modules *modules, struct pc_known_module *module) {
    if (modules->recording && module->generation != modules->recording->generation) {
        module->generation = modules->recording->generation;
        const struct pc_stored_file *stored =
            find_stored(modules->recording, pc_bytes_str(module->wanted.path), module->kind);
        module->file = stored ? know_file(modules, stored) : NULL;
        module->stored = module->file ? stored : NULL;
    }
    return module->stored;
}

/** Without a build id, only the inode tells the builds apart that were at one path while the recorder ran.
 * That matters only for this machine's files. */
static bool goes_by_inode(const struct pc_modules *modules, struct pc_module row,
                          const struct pc_mapped_file *mapped) {
    const struct pc_options *options = modules->job->options;
    return mapped && mapped->inode && !row.build_id && !row.owner && options->host_files && !options->symfs;
}

/** `mapped` may be NULL. */
static struct pc_known_module *know_module(struct pc_modules *modules, struct pc_module row,
                                           const struct pc_mapped_file *mapped) {
    uint64_t key = (uint64_t)row.path << 32 | row.build_id;
    if (goes_by_inode(modules, row, mapped))
        key ^= pc_hash_word(pc_hash_word(modules->job->ctx->seed, mapped->inode), mapped->inode_generation);
    uint32_t subkey = row.owner << 3 | row.kind;
    uint32_t id = pc_map_get(&modules->module_index, key, subkey);
    if (id)
        return modules->modules.at[id - 1];
    struct pc_known_module *module = PC_NEW(modules->arena, struct pc_known_module);
    if (!module || !PC_VEC_PUSH(modules->arena, &modules->modules, module))
        return NULL;
    const struct pc_profile *profile = modules->job->profile;
    module->id = (uint32_t)modules->modules.count;
    module->kind = (enum pc_module_kind)row.kind;
    module->owner = (int32_t)row.owner;
    module->wanted.path = pc_profile_cstr(profile, row.path);
    module->wanted.build_id = pc_profile_cstr(profile, row.build_id);
    module->wanted.mapped = mapped ? *mapped : (struct pc_mapped_file){0};
    module->wanted.is_kernel = module->kind == PC_MODULE_KERNEL;
    module->generation = modules->recording ? modules->recording->generation - 1 : 0;
    pc_map_put(modules->arena, &modules->module_index, key, subkey, module->id);
    return module;
}

static struct pc_known_mapping *known_mapping(const struct pc_modules *modules, uint32_t id) {
    uint32_t index = pc_map_get(&modules->mapping_index, id, 0);
    return index ? modules->mappings.at[index - 1] : NULL;
}

/** A mapping that is known with another module is replaced. */
static struct pc_known_mapping *know_mapping(struct pc_modules *modules, uint32_t id,
                                             struct pc_known_module *module) {
    struct pc_known_mapping *mapping = known_mapping(modules, id);
    if (mapping && mapping->module == module)
        return mapping;
    if (!id || !module)
        return NULL;
    if (!mapping) {
        mapping = PC_NEW(modules->arena, struct pc_known_mapping);
        if (!mapping || !PC_VEC_PUSH(modules->arena, &modules->mappings, mapping))
            return NULL;
        pc_map_put(modules->arena, &modules->mapping_index, id, 0, (uint32_t)modules->mappings.count);
    }
    *mapping = (struct pc_known_mapping){
        .id = id, .range = modules->job->profile->mappings.at[id], .module = module};
    return mapping;
}

static enum pc_module_kind kind_of(const struct pc_map_event *map, const struct pc_stored_file *stored) {
    if (map->kind != PC_MODULE_NATIVE)
        return map->kind;
    if (stored && stored->kind != PC_MODULE_NATIVE)
        return stored->kind;
    enum pc_module_kind kind = pc_module_kind_of_path(map->path);
    if (map->kernel)
        return kind == PC_MODULE_KERNEL ? kind : PC_MODULE_KERNEL_MODULE;
    // User-mode Linux is called vmlinux too.
    return kind == PC_MODULE_KERNEL || kind == PC_MODULE_KERNEL_MODULE ? PC_MODULE_NATIVE : kind;
}

static uint32_t build_id_of(struct pc_modules *modules, const struct pc_map_event *map,
                            const struct pc_stored_file *stored) {
    struct pc_buffer hex = {.arena = modules->arena};
    if (map->build_id.size)
        pc_buffer_hex(&hex, map->build_id);
    const char *build_id = hex.size ? pc_buffer_cstr(&hex) : stored ? stored->build_id : NULL;
    uint32_t string =
        pc_build_id_key(build_id).size ? pc_profile_string(modules->job->profile, pc_bytes_str(build_id)) : 0;
    pc_arena_free(modules->arena, hex.data);
    return string;
}

static bool may_be_generated(uint32_t kind, struct pc_bytes path) {
    return kind == PC_MODULE_JIT || kind == PC_MODULE_ANONYMOUS || pc_bytes_starts(path, "/memfd:");
}

static struct pc_module module_of(struct pc_modules *modules, int32_t pid, const struct pc_map_event *map) {
    const struct pc_stored_file *stored = find_stored(modules->recording, map->path, PC_MODULE_NATIVE);
    struct pc_module module = {.kind = kind_of(map, stored)};
    if (!stored)
        stored = find_stored(modules->recording, map->path, (enum pc_module_kind)module.kind);
    module.path = pc_profile_string(modules->job->profile, map->path);
    module.build_id = build_id_of(modules, map, stored);
    if (may_be_generated(module.kind, map->path) && map->executable && !module.build_id &&
        !(stored && stored->has_symbols) && pid > 0)
        module.owner = (uint32_t)pid;
    return module;
}

/** The segments of a file are mapped one after the other, so the last result is cached. */
static struct pc_module module_of_next(struct pc_modules *modules, int32_t pid,
                                       const struct pc_map_event *map) {
    uint32_t generation = modules->recording ? modules->recording->generation : 0;
    struct pc_module *last = &modules->last_file;
    bool is_plain = map->kind == PC_MODULE_NATIVE && !map->kernel && map->build_id.size == 0;
    if (is_plain && last->path && modules->last_file_generation == generation &&
        pc_bytes_equal(pc_profile_text(modules->job->profile, last->path), map->path))
        return *last;
    struct pc_module module = module_of(modules, pid, map);
    if (is_plain && !may_be_generated(module.kind, map->path)) {
        *last = module;
        modules->last_file_generation = generation;
    }
    return module;
}

static const char *text_or_null(struct pc_arena *arena, struct pc_bytes text) {
    return text.size ? pc_arena_text(arena, text.data, text.size) : NULL;
}

void pc_modules_announce_change(struct pc_modules *modules) {
    if (modules->before_change)
        modules->before_change(modules->before_change_user);
}

/** Whether the event says of a known mapping what is known already. */
static bool agrees(const struct pc_known_mapping *mapping, const struct pc_map_event *map) {
    return mapping->has_symbol_base == map->has_symbol_base && mapping->symbol_base == map->symbol_base &&
           pc_bytes_equal(pc_bytes_str(mapping->function), map->function) &&
           (!map->pgoff || pc_bytes_equal(pc_bytes_str(mapping->anchor), map->anchor));
}

/** The id of a mapping that looks like mapping `id`, but is that of one module or process; 0 on failure. */
static uint32_t twin_of(struct pc_modules *modules, uint32_t id, const struct pc_known_module *module,
                        int32_t pid) {
    const uint64_t key = (uint64_t)id << 32 | module->id;
    uint32_t twin = pc_map_get(&modules->twins, key, (uint32_t)pid);
    if (!twin) {
        twin = pc_profile_mapping_twin(modules->job->profile, id);
        pc_map_put(modules->arena, &modules->twins, key, (uint32_t)pid, twin);
    }
    return twin;
}

bool pc_is_hugetlbfs_copy(struct pc_bytes path) {
    return pc_bytes_starts(pc_text_basename(path), "libhugetlbfs.tmp");
}

struct pc_known_mapping *pc_modules_add(struct pc_modules *modules, int32_t pid,
                                        const struct pc_map_event *map) {
    struct pc_profile *profile = modules->job->profile;
    struct pc_module module = module_of_next(modules, pid, map);
    struct pc_mapping row = {
        .start = map->start,
        .end = pc_saturating_add(map->start, map->length),
        .pgoff = map->pgoff,
        .module = pc_profile_module(profile, module),
        .flags = (map->kernel ? PC_MAPPING_KERNEL : 0U) | (map->executable ? 0U : PC_MAPPING_DATA),
    };
    // Anonymous code has no file offsets. A frame is known by its offset in its module, so each address gets
    // its own.
    if (module.owner && module.kind == PC_MODULE_ANONYMOUS && row.pgoff == 0 &&
        pc_bytes_is(map->path, "//anon"))
        row.pgoff = row.start;
    const struct pc_mapped_file mapped = {
        .inode = map->inode, .inode_generation = map->inode_generation, .time_ns = map->time_ns};
    uint32_t id = pc_profile_mapping(profile, row);
    struct pc_known_mapping *mapping = known_mapping(modules, id);
    struct pc_known_module *known = mapping && !goes_by_inode(modules, module, &mapped)
                                        ? mapping->module
                                        : know_module(modules, module, &mapped);
    const bool is_of_one_process = pc_is_hugetlbfs_copy(map->path);
    // A program may be rebuilt and run at the same address, while the old one still runs.
    if (known && (is_of_one_process || (mapping && mapping->module != known))) {
        id = twin_of(modules, id, known, is_of_one_process ? pid : PC_NO_ID);
        mapping = known_mapping(modules, id);
    }
    const bool is_kernel = pc_bytes_starts(map->path, KERNEL_PATH);
    const bool is_repeated = mapping && mapping->module == known && agrees(mapping, map);
    if ((mapping && !is_repeated) || (is_kernel && modules->kernel && modules->kernel != mapping))
        pc_modules_announce_change(modules);
    if (!is_repeated && (mapping = know_mapping(modules, id, known))) {
        mapping->function = text_or_null(modules->arena, map->function);
        mapping->anchor = map->pgoff ? text_or_null(modules->arena, map->anchor) : NULL;
        mapping->has_symbol_base = map->has_symbol_base;
        mapping->symbol_base = map->symbol_base;
    }
    if (mapping && is_kernel)
        modules->kernel = mapping;
    return mapping;
}

uint32_t pc_modules_origin(struct pc_modules *modules, struct pc_known_mapping *mapping) {
    enum { PAGE_BYTES = 4096 };
    const struct pc_mapping *range = &mapping->range;
    struct pc_known_module *module = mapping->module;
    const struct pc_stored_file *stored = pc_modules_stored(modules, module);
    const bool goes_by_address =
        mapping->has_symbol_base || mapping->function ||
        (stored && stored->has_symbols && stored->rule != PC_SYMBOLS_BY_FILE_OFFSET &&
         stored->rule != PC_SYMBOLS_BY_MAP_OFFSET);
    if ((module->kind != PC_MODULE_NATIVE && module->kind != PC_MODULE_DEX) || module->owner ||
        goes_by_address || range->flags & PC_MAPPING_KERNEL || range->start % PAGE_BYTES)
        return 0;
    const uint64_t key[] = {(uint64_t)module->id << 32 | range->flags, range->pgoff,
                            range->end - range->start};
    return pc_strings_intern(modules->arena, &modules->origins, pc_bytes_of(key, sizeof key));
}

struct pc_known_mapping *pc_modules_mapping(struct pc_modules *modules, uint32_t id) {
    const struct pc_profile *profile = modules->job->profile;
    const struct pc_mapping *row = &profile->mappings.at[id];
    if (!row->module || row->flags & PC_MAPPING_MADE_UP)
        return NULL;
    struct pc_known_mapping *mapping = known_mapping(modules, id);
    return mapping ? mapping
                   : know_mapping(modules, id, know_module(modules, profile->modules.at[row->module], NULL));
}

struct pc_known_mapping *pc_modules_add_like(struct pc_modules *modules, const struct pc_known_mapping *like,
                                             uint64_t start, uint64_t end) {
    struct pc_mapping row = like->range;
    row.pgoff += start - row.start;
    row.start = start;
    row.end = end;
    return know_mapping(modules, pc_profile_mapping(modules->job->profile, row), like->module);
}

struct pc_known_module *pc_modules_add_entry(struct pc_modules *modules,
                                             const struct pc_known_module *package, const char *name,
                                             struct pc_elf *content) {
    struct pc_bytes path =
        pc_bytes_str(pc_arena_printf(modules->arena, "%s!/%s", package->wanted.path, name));
    path.size = PC_MIN(path.size, modules->job->ctx->limits.name_bytes);
    struct pc_module row = {.path = pc_profile_string(modules->job->profile, path)};
    struct pc_known_module *module = know_module(modules, row, NULL);
    if (module)
        module->wanted.image = content;
    return module;
}
