#include "core/symbols/locate/input_folder.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/binary/elf.h"
#include "core/symbols/locate/symfs_id.h"

#define OWNER_MARK ".made-by-perfconv" // Since 1.0.0, which wrote no id.

enum { LONGEST_ID_FILE_BYTES = 64 };

static bool leads_into(const char *folder, const char *link) {
    char target[PC_OS_PATH_BYTES];
    return pc_os_real_path(link, target) && pc_path_is_within(target, folder);
}

// Each link is judged before anything behind it is looked at, and one that leads nowhere counts as leading
// out. So not even the warning tells whether a file exists outside.
bool pc_input_folder_confines(struct pc_job *job, const char *folder, const char *path) {
    char part[PC_OS_PATH_BYTES];
    const size_t length = strlen(path);
    if (length >= sizeof part || strncmp(path, folder, strlen(folder)) != 0 || path[strlen(folder)] != '/')
        return false;
    for (size_t end = strlen(folder); end < length;) {
        end += 1 + strcspn(path + end + 1, "/");
        memcpy(part, path, end);
        part[end] = '\0';
        struct pc_os_status status;
        if (!pc_os_link_status(part, &status))
            return false;
        if (status.kind == PC_OS_LINK && !leads_into(folder, part)) {
            pc_report_note(job->report, PC_NOTE_WARNING, "side-folder-refused", 0,
                           "%s was not used: it is a link that leads out of its .symfs folder.", part);
            return false;
        }
    }
    return true;
}

static bool open_within(struct pc_job *job, struct pc_arena *arena, const char *folder, const char *name,
                        struct pc_byte_range *out) {
    const char *path = pc_arena_printf(arena, "%s/%s", folder, name);
    return pc_input_folder_confines(job, folder, path) && pc_byte_range_of_file(arena->ctx, path, out);
}

static bool belongs_to(struct pc_job *job, struct pc_arena *arena, const char *folder,
                       const struct pc_recording *recording) {
    const struct pc_stored_file *stored =
        recording ? pc_recording_find_file(recording, pc_bytes_str(PC_SYMFS_ID_PATH)) : NULL;
    const char *recorded_id = stored ? stored->build_id : NULL;
    struct pc_byte_range file;
    if (!open_within(job, arena, folder, PC_SYMFS_ID_FILE, &file))
        return !open_within(job, arena, folder, OWNER_MARK, &file) || (recording && !recorded_id);
    const struct pc_bytes id =
        pc_text_trim(pc_byte_range_load(arena, &file, 0, PC_MIN(file.size, LONGEST_ID_FILE_BYTES)));
    return recorded_id && pc_bytes_equal(pc_build_id_key(recorded_id),
                                         pc_build_id_key(pc_arena_text(arena, id.data, id.size)));
}

const char *pc_input_folder(struct pc_job *job, struct pc_arena *arena, const struct pc_recording *recording,
                            const char *input_path) {
    const char *path = pc_arena_printf(arena, "%s.symfs", pc_path_without_last_slashes(arena, input_path));
    struct pc_os_status status;
    if (!pc_os_link_status(path, &status))
        return NULL;
    if (status.kind == PC_OS_LINK && !job->options->host_files) {
        pc_report_note(job->report, PC_NOTE_WARNING, "side-folder-refused", 0,
                       "%s was not used: it is a link, which takes --host-files.", path);
        return NULL;
    }
    char real_path[PC_OS_PATH_BYTES];
    if (!pc_os_real_path(path, real_path))
        return NULL;
    if (belongs_to(job, arena, real_path, recording))
        return pc_arena_text(arena, real_path, strlen(real_path));
    pc_report_note(job->report, PC_NOTE_WARNING, "side-folder-refused", 0,
                   "%s was not used: it was written with another recording.", path);
    return NULL;
}
