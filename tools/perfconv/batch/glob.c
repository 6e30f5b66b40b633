#include "glob.h"

#include "core/io/path.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pc_cli_glob {
    pcre2_code *code;
    pcre2_match_data *match;
};

static void end_glob(void *object) {
    struct pc_cli_glob *glob = object;
    pcre2_match_data_free(glob->match);
    pcre2_code_free(glob->code);
}

static pcre2_code *compile(const char *pattern) {
    pcre2_convert_context *context = pcre2_convert_context_create(NULL);
    PCRE2_UCHAR *expression = NULL;
    PCRE2_SIZE size = 0;
    int error = 0;
    pcre2_code *code = NULL;
    if (context && pcre2_set_glob_separator(context, '/') == 0 && pcre2_set_glob_escape(context, '\\') == 0 &&
        pcre2_pattern_convert((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_CONVERT_GLOB, &expression,
                              &size, context) == 0)
        code = pcre2_compile(expression, size, 0, &error, &size, NULL);
    pcre2_converted_pattern_free(expression);
    pcre2_convert_context_free(context);
    return code;
}

struct pc_cli_glob *pc_cli_glob_create(struct pc_arena *arena, const char *pattern) {
    struct pc_cli_glob *glob = PC_NEW(arena, struct pc_cli_glob);
    if (!glob || !pc_arena_own(arena, glob, end_glob))
        return NULL;
    glob->code = compile(*pattern == '/' ? pattern : pc_arena_printf(arena, "**/%s", pattern));
    glob->match = pcre2_match_data_create(1, NULL);
    return glob->code && glob->match ? glob : NULL;
}

bool pc_cli_glob_matches(struct pc_cli_glob *glob, const char *path) {
    char slashed[PC_OS_PATH_BYTES];
    size_t size = 0;
    for (; path[size] && size < sizeof slashed; size++)
        slashed[size] = (char)(pc_path_is_separator(path[size]) ? '/' : path[size]);
    while (size > 1 && slashed[size - 1] == '/')
        size--;
    return pcre2_match(glob->code, (PCRE2_SPTR)slashed, size, 0, 0, glob->match, NULL) >= 0;
}
