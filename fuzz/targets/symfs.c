// The search for names among files, and the folder of stubs that a translation to perf leaves. The input is
// a recording and then files, each after SEPARATOR and a byte that chooses its path.
#include "core/base/text.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEPARATOR "--file--"

static const char *const folders[] = {"fs",     "fs/.debug", "fs/.build-id", "fs/.build-id/01",
                                      "fs/tmp", "fs/usr",    "fs/usr/lib",   "fs/usr/lib/debug"};
/** The first is outside --symfs, so it must make no difference. */
static const char *const files[] = {"d",
                                    "fs/d",
                                    "fs/l",
                                    "fs/.debug/d",
                                    "fs/a.apk",
                                    "fs/jit-1.dump",
                                    "fs/tmp/perf-1.map",
                                    "fs/kallsyms",
                                    "fs/vmlinux",
                                    "fs/m.ko",
                                    "fs/usr/lib/debug/l.debug",
                                    "fs/build_id_list",
                                    "fs/.build-id/01/02030405060708090a0b0c0d0e0f1011121314.debug"};

enum { ROOT_BYTES = PATH_MAX / 2 };
static char root[ROOT_BYTES];

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const char *relative) {
    struct path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", root, relative);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_root(void) {
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_root(void) {
    const char *parent = getenv("TMPDIR");
    (void)snprintf(root, sizeof root, "%s/perfconv-fuzz-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(root) || atexit(remove_root) != 0)
        abort();
    for (size_t i = 0; i < PC_COUNT(folders); i++)
        mkdir(path_of(folders[i]).text, 0700);
}

static struct pc_bytes take_part(struct pc_bytes *rest) {
    struct pc_bytes part = pc_bytes_first(*rest, pc_text_find(*rest, SEPARATOR));
    *rest = pc_bytes_after(*rest, part.size + strlen(SEPARATOR));
    return part;
}

static void write_files(struct pc_bytes rest) {
    for (size_t i = 0; i < PC_COUNT(files); i++)
        unlink(path_of(files[i]).text);
    for (size_t count = 0; rest.size && count < PC_COUNT(files); count++) {
        const char *name = files[rest.data[0] % PC_COUNT(files)];
        struct pc_bytes content = pc_bytes_after(take_part(&rest), 1);
        int fd = open(path_of(name).text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        if (fd < 0 || write(fd, content.data, content.size) != (ssize_t)content.size || close(fd) != 0)
            abort();
    }
}

static struct pc_output *convert(struct pc_bytes recording, const char *to, bool searches_all,
                                 struct pc_output *output) {
    const struct path symfs = path_of("fs");
    const char *const symdirs[] = {symfs.text, NULL};
    struct pc_options options = pc_fuzz_options();
    options.no_files = false;
    options.to = to;
    options.symfs = symfs.text;
    options.symdirs = searches_all ? symdirs : NULL;
    struct pc_input *input = pc_input_from_memory(recording.data, recording.size, "input");
    const enum pc_status status = pc_convert(&options, input, output, NULL);
    if (status == PC_E_IO || status == PC_E_NOMEM) // No input is blamed on the machine.
        abort();
    pc_input_destroy(input);
    return output;
}

static struct pc_bytes content_of(const struct pc_output *output) {
    struct pc_bytes content = {0};
    content.data = pc_output_data(output, &content.size);
    return content;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!*root)
        make_root();
    struct pc_bytes rest = pc_bytes_of(data, size);
    const struct pc_bytes recording = take_part(&rest);
    write_files(rest);
    struct pc_output *first = convert(recording, "folded", size % 2, pc_output_to_memory());
    if (unlink(path_of(files[0]).text) == 0) {
        struct pc_output *second = convert(recording, "folded", size % 2, pc_output_to_memory());
        if (!pc_bytes_equal(content_of(first), content_of(second)))
            abort();
        pc_output_destroy(second);
    }
    pc_output_destroy(first);
    if (PC_FUZZ_REPLAY || size / 2 % 4 == 0)
        pc_output_destroy(convert(recording, "perf", false, pc_output_to_path(path_of("out.data").text)));
    return 0;
}
