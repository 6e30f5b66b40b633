#include "core/job/foreign.h"

#include "core/base/context.h"

struct sign {
    struct pc_bytes start;
    const char *what;
};

#define SIGN(literal, description) \
    { .start = {.data = (const uint8_t *)(literal), .size = sizeof(literal) - 1}, .what = (description) }

#define GPERFTOOLS "a CPU profile of gperftools; `pprof -proto` converts it"

/** No profile in text can begin with one of these. */
static const struct sign magics[] = {
    SIGN("PERFFILE", "a perf.data from before 2012, which is too old"),
    SIGN("\177ELF", "an ELF binary; binaries are given with --symdir"),
    SIGN("\3757zXZ", "an xz archive; unpack it first"),
    SIGN("BZh91AY&SY", "a bzip2 archive, which this build cannot unpack"),
    SIGN("\x89PNG", "a PNG image"),
    SIGN("%PDF-", "a PDF document"),
    SIGN("SQLite format 3\0", "an SQLite database"),
    SIGN("version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"),
    SIGN("\0\0\0\0\3\0\0\0\0\0\0\0", GPERFTOOLS),
    SIGN("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0", GPERFTOOLS),
};

/** A stack may begin with these too, as in "<module>;main 1". */
static const struct sign hints[] = {
    SIGN("# tracer:", "ftrace's text"),
    SIGN("--- heapz ", "a Java heap profile in pprof's old text form"),
    SIGN("goroutine 1 [", "a Go traceback; ask for the profile with ?debug=0 or ?debug=1"),
    SIGN("{\"traceEvents\"", "a Chrome trace in JSON; of DevTools' files, perfconv reads the .cpuprofile"),
    SIGN("{", "JSON"),
    SIGN("[{", "JSON"),
    SIGN("[\n", "JSON"),
    SIGN("[\r\n", "JSON"),
    SIGN("<", "HTML, SVG or XML"),
};

static const char *first_match(const struct sign *signs, size_t count, struct pc_bytes head) {
    for (size_t i = 0; i < count; i++)
        if (pc_bytes_equal(pc_bytes_first(head, signs[i].start.size), signs[i].start))
            return signs[i].what;
    return NULL;
}

static bool looks_like_text(struct pc_bytes head) {
    for (size_t i = 0; i < PC_MIN(head.size, 1024); i++)
        if (head.data[i] < '\t')
            return false;
    return true;
}

const char *pc_foreign_by_magic(struct pc_bytes head) {
    return first_match(magics, PC_COUNT(magics), head);
}

const char *pc_foreign_guess(struct pc_bytes head) {
    const char *what = pc_foreign_by_magic(head);
    what = what ? what : first_match(hints, PC_COUNT(hints), head);
    if (what)
        return what;
    return looks_like_text(head)
               ? "text that is mostly not stacks; if it holds some, say --from folded or --from perf-script"
               : "binary data of an unknown kind";
}
