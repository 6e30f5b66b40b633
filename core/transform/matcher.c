#include "core/transform/matcher.h"

#include "core/base/text.h"
#include "core/transform/pattern_syntax.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <utf8proc.h>

enum {
    MATCH_LIMIT = 10 * 1000 * 1000, // For one name. It is set here because builds of PCRE2 differ in theirs.
    HEAP_LIMIT_KIB = 64 << 10,
    MAX_PATTERN_BYTES = 1 << 20,

    /* What a pattern from an input may spend. A step is one item of the pattern, or one byte passed over. */
    FIRST_STEPS = 1 << 24,
    STEPS_PER_NAME = 1024,
    STEPS_PER_BYTE = 64,
};

struct pc_matcher {
    struct pc_arena *arena;
    const char *option, *pattern; // NULL for a pattern from an input.
    bool whole;
    bool is_also_text; // It has special characters, so as plain text it matches other names.
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    struct pc_buffer text;
    uint64_t steps_left;
    size_t position; // In the name, at the last step.
};

static void *allocate(PCRE2_SIZE size, void *arena) {
    return pc_arena_resize(arena, NULL, size, 1);
}

static void release(void *block, void *arena) {
    pc_arena_free(arena, block);
}

/** PCRE2's own mode for bad UTF-8 lets nothing match such a byte, not even `.*`. So each becomes a character
 *  of its own, from the last 256 code points, which no text uses. */
static struct pc_bytes as_utf8(struct pc_bytes text, struct pc_buffer *scratch) {
    if (pc_utf8_is_valid(text))
        return text.size ? text : pc_bytes_str("");
    scratch->size = 0;
    while (text.size) {
        uint8_t character[4];
        size_t length = pc_utf8_length(text);
        if (length)
            pc_buffer_add(scratch, text.data, length);
        else
            pc_buffer_add(scratch, character,
                          (size_t)utf8proc_encode_char(0x10ff00 + text.data[0], character));
        text = pc_bytes_after(text, PC_MAX(length, 1));
    }
    return pc_buffer_view(scratch);
}

/** On failure, `error_out` is PCRE2's code, or the context has failed. */
static struct pc_matcher *compile(struct pc_arena *arena, struct pc_bytes pattern, uint32_t flags,
                                  int *error_out) {
    struct pc_matcher *matcher = PC_NEW(arena, struct pc_matcher);
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, arena);
    pcre2_compile_context *settings = memory ? pcre2_compile_context_create(memory) : NULL;
    if (!matcher || !settings)
        return NULL;
    *matcher = (struct pc_matcher){.arena = arena,
                                   .match = pcre2_match_data_create(1, memory),
                                   .limits = pcre2_match_context_create(memory),
                                   .text = {.arena = arena}};
    pcre2_set_max_pattern_length(settings, MAX_PATTERN_BYTES);
    pattern = as_utf8(pattern, &matcher->text);
    PCRE2_SIZE offset = 0;
    flags |= PCRE2_UTF | PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C;
    matcher->code = pcre2_compile(pattern.data, pattern.size, flags, error_out, &offset, settings);
    if (!matcher->code || !pc_ok(arena->ctx))
        return NULL;
    pcre2_set_match_limit(matcher->limits, MATCH_LIMIT);
    pcre2_set_depth_limit(matcher->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->limits, HEAP_LIMIT_KIB);
    return matcher;
}

/** Whether a text that is no valid pattern is a function's name, such as `operator[]` or Go's
 * `main.(*T).Run`, and no slip of the hand. */
static bool is_a_name(const char *pattern) {
    ptrdiff_t open = 0;
    for (const char *at = pattern; *at && open >= 0; at++)
        open += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    return open == 0 && !strchr(pattern, '\\') && (strstr(pattern, "[]") || strstr(pattern, "(*"));
}

struct pc_matcher *pc_matcher_from_option(struct pc_arena *arena, const char *option, const char *pattern,
                                          bool whole) {
    struct pc_buffer rewritten = {.arena = arena};
    pc_pattern_for_pcre2(pattern, &rewritten);
    int error = 0;
    const uint32_t anchors = whole ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0;
    struct pc_matcher *matcher = compile(arena, pc_buffer_view(&rewritten), anchors, &error);
    if (!matcher && is_a_name(pattern))
        matcher = compile(arena, pc_bytes_str(pc_arena_printf(arena, "\\Q%s", pattern)), anchors, &error);
    if (matcher) {
        matcher->option = option;
        matcher->pattern = pattern;
        matcher->whole = whole;
        matcher->is_also_text = strpbrk(pattern, "()[]{}*+?|^$\\") != NULL;
    } else if (pc_ok(arena->ctx)) {
        PCRE2_UCHAR why[128];
        pcre2_get_error_message(error, why, sizeof why);
        pc_fail(arena->ctx, PC_E_USAGE, "%s: bad pattern '%s': %s", option, pattern, (const char *)why);
    }
    return matcher;
}

/** PCRE2 calls this before each item of the pattern. Its match limit would not do, as that starts again with
 *  each name, and does not count the bytes that a repeat passes over. */
static int count_step(pcre2_callout_block *step, void *user) {
    struct pc_matcher *matcher = user;
    size_t from = matcher->position, to = step->current_position;
    uint64_t cost = 1 + (uint64_t)(to > from ? to - from : from - to);
    matcher->position = to;
    if (cost > matcher->steps_left)
        return PCRE2_ERROR_CALLOUT;
    matcher->steps_left -= cost;
    return 0;
}

struct pc_matcher *pc_matcher_from_input(struct pc_arena *arena, struct pc_bytes pattern) {
    int error = 0;
    struct pc_matcher *matcher =
        compile(arena, pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_AUTO_CALLOUT, &error);
    if (matcher) {
        matcher->steps_left = FIRST_STEPS;
        pcre2_set_callout(matcher->limits, count_step, matcher);
    } else if (error == PCRE2_ERROR_PATTERN_TOO_LARGE || error == PCRE2_ERROR_PATTERN_STRING_TOO_LONG) {
        pc_fail_at(arena->ctx, PC_E_LIMIT, PC_NO_OFFSET, "it holds a pattern of %zu bytes, which is too long",
                   pattern.size);
    }
    return matcher;
}

static void fail_on_name(const struct pc_matcher *matcher, struct pc_bytes name) {
    struct pc_context *ctx = matcher->arena->ctx;
    int shown = (int)PC_MIN(name.size, 80);
    if (matcher->option)
        pc_fail(ctx, PC_E_LIMIT, "%s: the pattern '%s' takes too much work on the name '%.*s'; simplify it",
                matcher->option, matcher->pattern, shown, (const char *)name.data);
    else
        pc_fail_at(ctx, PC_E_LIMIT, PC_NO_OFFSET,
                   "it holds a pattern that takes too much work, at the name '%.*s'", shown,
                   (const char *)name.data);
}

bool pc_matcher_matches(struct pc_matcher *matcher, struct pc_bytes name) {
    if (matcher->is_also_text &&
        (matcher->whole ? pc_bytes_is(name, matcher->pattern) : pc_text_contains(name, matcher->pattern)))
        return true;
    struct pc_bytes text = as_utf8(name, &matcher->text);
    if (!pc_ok(matcher->arena->ctx))
        return false;
    matcher->steps_left += STEPS_PER_NAME + (uint64_t)STEPS_PER_BYTE * text.size;
    matcher->position = 0;
    int result = pcre2_match(matcher->code, text.data, text.size, 0, PCRE2_NO_UTF_CHECK, matcher->match,
                             matcher->limits);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        fail_on_name(matcher, text);
    return result >= 0;
}

const char *pc_matcher_reading(const struct pc_matcher *matcher) {
    return matcher->is_also_text
               ? pc_arena_printf(matcher->arena, " ('%.200s' was read both as a pattern and as plain text)",
                                 matcher->pattern)
               : "";
}
