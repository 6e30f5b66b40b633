#include "core/view/source_files.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/io/lines.h"
#include "core/os/system.h"

enum { LARGEST_FILE_BYTES = 64 << 20, MOST_FOLDERS = 32 };

static bool is_named_like_source(struct pc_bytes path) {
    static const char extensions[] =
        " c h cc cp cpp cxx c++ cppm ixx hh hp hpp hxx h++ inc inl ipp tcc tpp txx def tbl m mm s asm y yy l "
        "ll"
        " cu cuh cl hip ispc rs go java kt kts scala groovy clj aidl js mjs cjs jsx ts mts cts tsx ets vue py"
        " pyx rb php lua pl pm r jl swift zig cj cs fs vb d nim dart hs ml ex erl f for f77 f90 f95 f03 f08 "
        "pas"
        " pp adb ads ";
    const struct pc_bytes name = pc_text_basename(path);
    size_t dot = name.size;
    while (dot && name.data[dot - 1] != '.')
        dot--;
    if (dot == 0) // The headers of C++'s library have no extension.
        return pc_text_contains(path, "/include/");
    char word[8] = " ";
    if (name.size - dot > sizeof word - 3 || memchr(name.data + dot, ' ', name.size - dot))
        return false;
    size_t size = 1;
    for (; dot < name.size; dot++)
        word[size++] =
            (char)(name.data[dot] >= 'A' && name.data[dot] <= 'Z' ? name.data[dot] | 0x20 : name.data[dot]);
    word[size] = ' ';
    return strstr(extensions, word) != NULL;
}

static bool is_within(const char *real_path, const char *real_folder) {
    const size_t size = strlen(real_folder);
    return strncmp(real_path, real_folder, size) == 0 &&
           (real_path[size] == '/' || real_folder[size - 1] == '/');
}

/** `real_folder` is NULL if the file may be anywhere. */
static bool try_path(struct pc_source_files *files, const char *path, const char *real_folder,
                     struct pc_source_file *out) {
    struct pc_context *ctx = files->job->ctx;
    char real[PC_OS_PATH_BYTES];
    if (!pc_os_real_path(path, real))
        return false;
    if (real_folder && !is_within(real, real_folder)) {
        out->problem = "is a link that leads out of --source-dir";
        return false;
    }
    if (!is_named_like_source(pc_bytes_str(real))) {
        out->problem = "is not named like a source file";
        return false;
    }
    struct pc_os_status status = {0};
    const int fd = pc_file_open(ctx, real, &status);
    if (fd >= 0 && status.size <= LARGEST_FILE_BYTES) {
        struct pc_line_reader reader;
        struct pc_bytes line;
        const bool is_open = pc_line_reader_open(
            &reader, ctx, &(struct pc_input){.kind = PC_INPUT_FD, .name = path, .fd = fd});
        while (is_open && pc_line_reader_next(&reader, &line)) {
            line.data = pc_arena_copy(files->arena, line.data, line.size);
            if (line.data)
                PC_VEC_PUSH(files->arena, &out->lines, line);
        }
        pc_line_reader_close(&reader);
        out->path = pc_arena_text(files->arena, path, strlen(path));
    }
    if (fd >= 0)
        pc_os_close(fd);
    out->problem = out->path ? NULL : fd >= 0 ? "is too large" : "is no file that can be read";
    return out->path;
}

static bool try_folder(struct pc_source_files *files, const char *folder, struct pc_bytes path,
                       struct pc_arena *scratch, struct pc_source_file *out) {
    char real_folder[PC_OS_PATH_BYTES];
    if (!pc_os_real_path(folder, real_folder))
        return false;
    size_t slashes = 0;
    for (size_t i = 0; i < path.size; i++)
        slashes += path.data[i] == '/';
    for (; path.size; pc_text_split(&path, '/'), slashes--)
        if (slashes <= MOST_FOLDERS &&
            try_path(files, pc_path_under(scratch, folder, path), real_folder, out))
            return true;
    return false;
}

static void find(struct pc_source_files *files, struct pc_bytes recorded, struct pc_source_file *out) {
    const struct pc_options *options = files->job->options;
    out->problem =
        options->source_dirs ? "is not under --source-dir" : "was not found; say where with --source-dir";
    if (files->job->ctx->limits.no_files || recorded.size >= PC_OS_PATH_BYTES)
        return;
    struct pc_arena scratch = {.ctx = files->job->ctx};
    char *path = pc_arena_copy(&scratch, recorded.data, recorded.size);
    for (char *at = path; at && (at = strchr(at, '\\'));) // The build may have been on Windows.
        *at = '/';
    bool is_found = false;
    for (const char *const *folder = options->source_dirs; path && !is_found && folder && *folder; folder++)
        is_found = try_folder(files, *folder, pc_bytes_str(path), &scratch, out);
    if (path && !is_found && options->host_files && PC_OS_IS_LINUX)
        try_path(files, path, NULL, out);
    pc_arena_release(&scratch);
}

const struct pc_source_file *pc_source_file_of(struct pc_source_files *files, uint32_t recorded) {
    if (!PC_VEC_COVER(files->arena, &files->by_string, recorded))
        return NULL;
    struct pc_source_file **file = &files->by_string.at[recorded];
    if (!*file && (*file = PC_NEW(files->arena, struct pc_source_file)))
        find(files, pc_profile_text(files->job->profile, recorded), *file);
    return pc_poll(files->job->ctx) ? *file : NULL;
}
