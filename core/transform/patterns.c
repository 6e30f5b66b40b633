#include "core/transform/patterns.h"

/** What \d, \s or \w stands for between brackets; NULL for any other letter. */
static const char *class_of_escape(char letter) {
    switch (letter | 0x20) {
    case 'd':
        return "0-9";
    case 's':
        return "[:space:]";
    case 'w':
        return "[:alnum:]_";
    default:
        return NULL;
    }
}

/** Copies the bracket expression that `at` points to, and returns what follows it. */
static const char *copy_brackets(const char *at, struct pc_buffer *out) {
    size_t opening = at[1] == '^' ? 2 : 1;
    opening += at[opening] == ']';
    pc_buffer_add(out, at, opening);
    for (at += opening; *at && *at != ']';) {
        const char *class_end = at[0] == '[' && at[1] == ':' ? strstr(at, ":]") : NULL;
        const char *class = at[0] == '\\' && at[1] >= 'a' ? class_of_escape(at[1]) : NULL;
        size_t size = class_end ? (size_t)(class_end - at) + 2 : class ? 2 : 1;
        pc_buffer_bytes(out, class ? pc_bytes_str(class) : pc_bytes_of(at, size));
        at += size;
    }
    return at;
}

/** simpleperf's patterns are ECMAScript's. This spells out their common parts that POSIX lacks. */
static const char *in_posix_syntax(const char *at, struct pc_buffer *out) {
    out->size = 0;
    while (*at) {
        if (*at == '[') {
            at = copy_brackets(at, out);
        } else if (strncmp(at, "(?:", 3) == 0) {
            pc_buffer_char(out, '(');
            at += 3;
        } else if (*at == '\\' && class_of_escape(at[1])) {
            pc_buffer_printf(out, "[%s%s]", at[1] < 'a' ? "^" : "", class_of_escape(at[1]));
            at += 2;
        } else {
            size_t size = *at == '\\' && at[1] ? 2 : 1;
            pc_buffer_add(out, at, size);
            at += size;
        }
    }
    return pc_buffer_cstr(out);
}

void pc_patterns_init(struct pc_patterns *patterns, struct pc_job *job, struct pc_arena *arena,
                      const char *option, const char *const *texts, bool whole) {
    *patterns = (struct pc_patterns){.arena = arena, .profile = job->profile, .whole = whole};
    size_t count = pc_list_length(texts);
    patterns->compiled = pc_arena_array(arena, count, sizeof(regex_t));

    struct pc_buffer posix = {.arena = arena};
    for (size_t i = 0; i < count && pc_ok(job->ctx); i++) {
        regex_t *compiled = &patterns->compiled[i];
        int error =
            regcomp(compiled, in_posix_syntax(texts[i], &posix), REG_EXTENDED | (whole ? 0 : REG_NOSUB));
        if (error) {
            char why[128];
            regerror(error, compiled, why, sizeof why);
            pc_fail(job->ctx, error == REG_ESPACE ? PC_E_NOMEM : PC_E_USAGE, "%s: bad pattern '%s': %s",
                    option, texts[i], why);
            return;
        }
        patterns->count++;
    }
}

void pc_patterns_deinit(struct pc_patterns *patterns) {
    while (patterns->count)
        regfree(&patterns->compiled[--patterns->count]);
}

static bool matches(const regex_t *pattern, const char *text, bool whole) {
    regmatch_t longest;
    if (regexec(pattern, text, whole ? 1 : 0, &longest, 0) != 0)
        return false;
    return !whole || (longest.rm_so == 0 && text[longest.rm_eo] == '\0');
}

uint32_t pc_patterns_find(struct pc_patterns *patterns, uint32_t string) {
    if (!patterns->count || !PC_VEC_COVER(patterns->arena, &patterns->by_string, string))
        return 0;
    uint32_t *known = &patterns->by_string.at[string];
    if (!*known) {
        const char *text = pc_profile_cstr(patterns->profile, string);
        uint32_t i = 0;
        while (i < patterns->count && !matches(&patterns->compiled[i], text, patterns->whole))
            i++;
        *known = i < patterns->count ? i + 2 : 1;
    }
    return *known - 1;
}

bool pc_patterns_match_function(struct pc_patterns *patterns, uint32_t function) {
    uint32_t name = patterns->count ? patterns->profile->functions.at[function].name : 0;
    return name && pc_patterns_find(patterns, name);
}
