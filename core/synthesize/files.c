#include "core/synthesize/files.h"

#include "core/base/text.h"

#include <utf8proc.h>

bool pc_placed_files_init(struct pc_placed_files *files, struct pc_job *job, struct pc_arena *arena,
                          const struct pc_target_rules *rules) {
    *files = (struct pc_placed_files){
        .job = job, .arena = arena, .rules = rules, .path.arena = arena, .key.arena = arena};
    return PC_VEC_RESIZE(arena, &files->rows, 1);
}

static bool is_kernel_path(struct pc_bytes path) {
    return path.size == 0 || pc_bytes_starts(path, "[kernel.kallsyms");
}

static struct pc_bytes plain_path(const struct pc_profile *profile, uint32_t module,
                                  enum pc_target_space space) {
    struct pc_bytes path = pc_bytes_until_nul(pc_profile_text(profile, profile->modules.at[module].path));
    if (space != PC_SPACE_USER && is_kernel_path(path))
        return pc_bytes_str(space == PC_SPACE_KERNEL ? PC_KERNEL_PATH : "[kernel_kallsyms]");
    return path.size ? path : pc_bytes_str("[unknown]");
}

/** Has the target adapt `files->path`, and says what a file of that path would be. */
static struct pc_placed_file adapt_path(struct pc_placed_files *files, uint32_t module,
                                        enum pc_target_space space, bool wants_names) {
    const struct pc_module *row = &files->job->profile->modules.at[module];
    struct pc_target_path target = {.path = &files->path,
                                    .space = space,
                                    .kind = (enum pc_module_kind)row->kind,
                                    .has_build_id = row->build_id != 0,
                                    .wants_names = wants_names,
                                    .options = files->job->options};
    if (space != PC_SPACE_KERNEL)
        files->rules->adapt_path(&target);
    return (struct pc_placed_file){.module = module,
                                   .build_id = row->build_id,
                                   .kind = target.kind,
                                   .space = space,
                                   .nameless = target.nameless,
                                   .by_address = target.by_address};
}

static void add_without_case(struct pc_buffer *out, struct pc_bytes text) {
    while (text.size) {
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t length = utf8proc_iterate(text.data, (utf8proc_ssize_t)text.size, &code);
        uint8_t upper[4] = {text.data[0]};
        pc_buffer_add(out, upper,
                      length < 0 ? 1 : (size_t)utf8proc_encode_char(utf8proc_toupper(code), upper));
        text = pc_bytes_after(text, length < 0 ? 1 : (size_t)length);
    }
}

/** The path without empty and "." parts. Paths with the same key would be the same file in OUT.symfs. */
static struct pc_bytes path_key(struct pc_placed_files *files) {
    files->key.size = 0;
    for (struct pc_bytes rest = pc_buffer_view(&files->path); rest.size;) {
        struct pc_bytes part = pc_text_split(&rest, '/');
        if (part.size && !pc_bytes_is(part, ".")) {
            if (files->rules->paths_become_files)
                add_without_case(&files->key, part);
            else
                pc_buffer_bytes(&files->key, part);
            pc_buffer_char(&files->key, '/');
        }
    }
    pc_buffer_char(&files->key, '/');
    return pc_buffer_view(&files->key);
}

void pc_path_insert(struct pc_buffer *path, size_t at, char punctuation) {
    if (!pc_buffer_reserve(path, 1))
        return;
    memmove(path->data + at + 1, path->data + at, path->size++ - at);
    path->data[at] = (uint8_t)punctuation;
}

/** Makes a path differ from its namesakes, by inserting `number` in binary with "_" and "+" for digits. It
 *  goes before the extension or closing bracket, which tools go by. */
static void mark_variant(struct pc_buffer *path, uint32_t number) {
    struct pc_bytes text = pc_buffer_view(path);
    size_t at = text.size - pc_bytes_ends(text, "]");
    struct pc_bytes name = pc_text_basename(text);
    const uint8_t *dot = memchr(name.data, '.', name.size);
    if (dot && at == text.size)
        at = (size_t)(dot - text.data);
    for (; number; number = (number - 1) / 2)
        pc_path_insert(path, at, number % 2 ? '_' : '+');
}

static bool can_share(const struct pc_profile *profile, const struct pc_placed_file *a,
                      const struct pc_placed_file *b) {
    bool same_path = profile->modules.at[a->module].path == profile->modules.at[b->module].path;
    return (same_path || a->space == PC_SPACE_KERNEL) && a->build_id == b->build_id && a->space == b->space &&
           a->nameless == b->nameless && a->by_address == b->by_address;
}

static uint32_t find_or_add(struct pc_placed_files *files, uint32_t module, enum pc_target_space space,
                            bool wants_names, bool may_share) {
    const struct pc_profile *profile = files->job->profile;
    struct pc_bytes path = plain_path(profile, module, space);
    files->path.size = 0;
    pc_buffer_add(&files->path, path.data, PC_MIN(path.size, files->rules->max_path_bytes));
    while (pc_ok(files->job->ctx)) {
        struct pc_placed_file file = adapt_path(files, module, space, wants_names);
        uint32_t id = pc_strings_intern(files->arena, &files->paths, path_key(files));
        if (id >= files->rows.count) {
            file.path = pc_arena_text(files->arena, files->path.data, files->path.size);
            files->changed_paths += !pc_bytes_is(path, file.path);
            return PC_VEC_PUSH(files->arena, &files->rows, file) ? id : 0;
        }
        if (may_share && can_share(profile, &files->rows.at[id], &file))
            return id;
        mark_variant(&files->path, ++files->rows.at[id].variants);
    }
    return 0;
}

/** Of several kernels in a merge, the first is the kernel and the others become modules. */
static uint32_t kernel_space_file(struct pc_placed_files *files, uint32_t module) {
    const struct pc_profile *profile = files->job->profile;
    const struct pc_module *row = &profile->modules.at[module];
    if (is_kernel_path(pc_profile_text(profile, row->path))) {
        if (!files->kernel)
            files->kernel = find_or_add(files, module, PC_SPACE_KERNEL, true, true);
        if (files->kernel && (!row->build_id || files->rows.at[files->kernel].build_id == row->build_id))
            return files->kernel;
    }
    return find_or_add(files, module, PC_SPACE_KERNEL_MODULE, true, true);
}

uint32_t pc_placed_file(struct pc_placed_files *files, uint32_t module, bool in_kernel, bool wants_names) {
    uint32_t use = in_kernel ? 2 : wants_names;
    uint32_t id = pc_map_get(&files->by_module, module, use);
    if (id)
        return id;
    // A process may map a file that is called like the kernel, but must not take the kernel's path.
    const struct pc_profile *profile = files->job->profile;
    if (!in_kernel &&
        pc_text_contains(pc_profile_text(profile, profile->modules.at[module].path), PC_KERNEL_PATH))
        kernel_space_file(files, 0);
    id = in_kernel ? kernel_space_file(files, module)
                   : find_or_add(files, module, PC_SPACE_USER, wants_names, true);
    pc_map_put(files->arena, &files->by_module, module, use, id);
    return id;
}

uint32_t pc_placed_file_twin(struct pc_placed_files *files, uint32_t file) {
    uint32_t twin = find_or_add(files, files->rows.at[file].module, PC_SPACE_KERNEL_MODULE, true, false);
    if (twin)
        files->rows.at[twin].build_id = 0; // Its offsets are not those of the binary.
    return twin;
}

bool pc_placed_file_claim(struct pc_placed_files *files, uint32_t file, struct pc_sampled_offset sampled) {
    struct pc_placed_file *row = &files->rows.at[file];
    if (row->nameless)
        return sampled.name == 0;
    uint32_t holder = pc_map_get(&files->name_at, sampled.offset, file);
    if (holder)
        return holder == sampled.name + 1;
    return pc_map_put(files->arena, &files->name_at, sampled.offset, file, sampled.name + 1) &&
           PC_VEC_PUSH(files->arena, &row->offsets, sampled);
}

void pc_placed_file_symbols(struct pc_placed_files *files, uint32_t file, bool each_offset,
                            pc_placed_symbol_vec *out) {
    pc_symbols_of_offsets(files->job, files->arena, &files->rows.at[file].offsets, each_offset, out);
}
