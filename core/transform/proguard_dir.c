#include "core/transform/proguard_dir.h"

#include "core/io/file.h"

#include <errno.h>

enum { MAX_FOLDER_NAME_BYTES = 255 };

void pc_proguard_dir_check(const struct pc_job *job) {
    if (!pc_file_is_directory(job->ctx, job->options->proguard_dir))
        pc_fail(job->ctx, PC_E_USAGE, "--proguard-dir: %s is no folder", job->options->proguard_dir);
}

/** On Windows, a backslash parts folders too and a colon names a drive. */
static bool is_plain_name(const char *text) {
    return text[0] != '.' && !strpbrk(text, "/\\:") && strlen(text) <= MAX_FOLDER_NAME_BYTES;
}

const char *pc_proguard_dir_find(const struct pc_job *job, struct pc_arena *arena) {
    static const char *const names[] = {"mapping.txt", "mapping.txt.gz"};
    const struct pc_input_info *input = pc_job_input(job);
    const char *package = input->metadata.text[PC_META_APP];
    const char *version = input->metadata.text[PC_META_APP_VERSION];
    if (!package || !version || !is_plain_name(package) || !is_plain_name(version)) {
        pc_report_note(job->report, PC_NOTE_WARNING, "mapping-missing", 0,
                       "--proguard-dir has no mapping for %s, %s", input->name,
                       package && version ? "whose app or version cannot be the name of a folder"
                                          : "which does not state both its app and its version");
        return NULL;
    }
    const char *folder = pc_path_under(arena, job->options->proguard_dir,
                                       pc_bytes_str(pc_arena_printf(arena, "%s/%s", package, version)));
    for (size_t i = 0; i < PC_COUNT(names); i++) {
        const char *path = pc_arena_printf(arena, "%s/%s", folder, names[i]);
        const int fd = pc_file_open(job->ctx, path, NULL);
        if (fd >= 0) {
            pc_os_close(fd);
            return path;
        }
        if (errno != ENOENT && errno != ENOTDIR) {
            pc_fail(job->ctx, PC_E_IO, "cannot read %s: %s", path, PC_ERRNO_TEXT(errno));
            return NULL;
        }
    }
    pc_report_note(
        job->report, PC_NOTE_WARNING, "mapping-missing", 0,
        "--proguard-dir has no mapping for %s version %s, whose names stay obfuscated; it would be "
        "%s/%s",
        package, version, folder, names[0]);
    return NULL;
}
