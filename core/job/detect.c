#include "core/job/detect.h"

#include "core/base/text.h"
#include "core/job/foreign.h"

#include <stdio.h>

/** Format names, joined by commas. */
struct name_list {
    char text[256];
    size_t length, count;
};

static void add_name(struct name_list *list, const char *name) {
    int added = snprintf(list->text + list->length, sizeof list->text - list->length, "%s%s",
                         list->count++ ? ", " : "", name);
    list->length = PC_MIN(list->length + (size_t)added, sizeof list->text - 1);
}

static bool is_spelling_of(const char *given, const char *name) {
    for (; *name && (*given == *name || (*given == '_' && *name == '-')); name++)
        given++;
    return !*name && !*given;
}

static const struct pc_format *by_name(const struct pc_format *const *formats, struct pc_context *ctx,
                                       const char *name, bool to_write) {
    struct name_list usable = {0};
    for (; *formats; formats++) {
        if (!(to_write ? (*formats)->info.writable : (*formats)->info.readable))
            continue;
        if (is_spelling_of(name, (*formats)->info.name))
            return *formats;
        add_name(&usable, (*formats)->info.name);
    }
    pc_fail(ctx, PC_E_USAGE, "cannot %s the format '%.64s'; there are: %s", to_write ? "write" : "read", name,
            usable.text);
    return NULL;
}

const struct pc_format *pc_reader_named(const struct pc_format *const *formats, struct pc_context *ctx,
                                        const char *from) {
    return from ? by_name(formats, ctx, from, false) : NULL;
}

bool pc_check_reader_name(const struct pc_format *const *formats, struct pc_context *ctx, const char *from) {
    return !from || by_name(formats, ctx, from, false);
}

/* ---- Readers ---- */

static enum pc_match best_match(const struct pc_format *const *formats, struct pc_bytes head,
                                const struct pc_format **out) {
    enum pc_match best = PC_MATCH_NO;
    for (; *formats && best != PC_MATCH_CERTAIN; formats++) {
        enum pc_match match = (*formats)->probe ? (*formats)->probe(head) : PC_MATCH_NO;
        if (match > best) {
            best = match;
            *out = *formats;
        }
    }
    return best;
}

enum pc_match pc_detect_format(const struct pc_format *const *formats, struct pc_bytes head,
                               const struct pc_format **out) {
    const enum pc_match match = head.size ? best_match(formats, head, out) : PC_MATCH_NO;
    if (match == PC_MATCH_CERTAIN || (match != PC_MATCH_NO && !pc_foreign_by_magic(head)))
        return match;
    *out = NULL;
    return PC_MATCH_NO;
}

static const struct pc_format *refuse(struct pc_source *source, struct pc_bytes head) {
    if (source->wrapper_damage)
        pc_fail_at(source->ctx, PC_E_CORRUPT, head.size, "%s, and what comes before is no recording",
                   source->wrapper_damage);
    else if (head.size == 0)
        pc_fail_at(source->ctx, PC_E_FORMAT, 0, "the input is empty");
    else
        pc_fail_at(source->ctx, PC_E_FORMAT, 0,
                   "not a recording or profile that perfconv reads: it seems to be %s",
                   pc_foreign_guess(head));
    return NULL;
}

const struct pc_format *pc_choose_reader(const struct pc_format *const *formats, const char *from,
                                         struct pc_source *source) {
    static const size_t steps[] = {16, 104,
                                   PC_PROBE_BYTES}; // Magics first, so that a pipe is not waited for.
    struct pc_context *ctx = source->ctx;
    const struct pc_format *found = NULL;
    enum pc_match match = PC_MATCH_NO;
    struct pc_bytes head = {0};
    for (size_t i = 0; i < PC_COUNT(steps) && match != PC_MATCH_CERTAIN; i++) {
        head = pc_source_peek(source, steps[i]);
        head.size = PC_MIN(head.size, steps[i]);
        found = NULL;
        match = head.size ? best_match(formats, head, &found) : PC_MATCH_NO;
    }
    const struct pc_format *named = from ? by_name(formats, ctx, from, false) : found;
    if (!pc_ok(ctx))
        return NULL;
    if (!named || head.size == 0 || (match != PC_MATCH_CERTAIN && pc_foreign_by_magic(head)))
        return refuse(source, head);
    if (source->is_text && match == PC_MATCH_CERTAIN && found->open_reader) {
        pc_fail_at(ctx, PC_E_CORRUPT, 0,
                   "this %s file was saved as text, which has changed its bytes; `>` in Windows PowerShell "
                   "does that, "
                   "so copy it with `adb pull` or `hdc file recv`",
                   found->info.name);
        return NULL;
    }
    if (named == found || (match != PC_MATCH_CERTAIN && named->probe(head) != PC_MATCH_NO))
        return named;
    if (match < PC_MATCH_LIKELY) // A text's first sample may lie further on; a magic cannot.
        return named->open_reader ? refuse(source, head) : named;
    pc_fail_at(ctx, PC_E_FORMAT, 0, "this is %s, not %s; leave out --from, or say --from %s",
               found->info.name, named->info.name, found->info.name);
    return NULL;
}

/* ---- Writers ---- */

static struct pc_bytes without_gz(struct pc_bytes name) {
    name.size -= pc_bytes_ends(name, ".gz") ? strlen(".gz") : 0;
    return name;
}

/** `ending` is in lower case. Windows and macOS do not tell "flame.HTML" from "flame.html". */
static bool ends_in_any_case(struct pc_bytes name, struct pc_bytes ending) {
    for (size_t i = 1; i <= ending.size; i++) {
        uint8_t c = i <= name.size ? name.data[name.size - i] : 0;
        if ((c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c) != ending.data[ending.size - i])
            return false;
    }
    return true;
}

/** The length of the format's longest extension that `name` ends in, or 0. */
static size_t extension_length(const struct pc_format *format, struct pc_bytes name) {
    size_t longest = 0;
    for (const char *const *extension = format->info.extensions; format->info.writable && *extension;
         extension++) {
        struct pc_bytes plain = without_gz(pc_bytes_str(*extension));
        if (ends_in_any_case(name, plain))
            longest = PC_MAX(longest, plain.size);
    }
    return longest;
}

/** Lists the formats whose extension fits best, and returns one of them. */
static const struct pc_format *match_extension(const struct pc_format *const *formats, const char *path,
                                               struct name_list *fitting) {
    struct pc_bytes name = without_gz(pc_bytes_str(path));
    const struct pc_format *found = NULL;
    for (size_t longest = 1; *formats; formats++) {
        size_t length = extension_length(*formats, name);
        if (length > longest)
            *fitting = (struct name_list){0};
        if (length >= longest) {
            longest = length;
            found = *formats;
            add_name(fitting, found->info.name);
        }
    }
    return found;
}

const struct pc_format *pc_writer_by_extension(const struct pc_format *const *formats, const char *path) {
    struct name_list fitting = {0};
    const struct pc_format *found = match_extension(formats, path, &fitting);
    return fitting.count == 1 ? found : NULL;
}

bool pc_check_not_a_picture(struct pc_context *ctx, const char *output_path) {
    static const char *const endings[] = {".svgz", ".png",  ".pdf", ".jpg", ".jpeg",
                                          ".gif",  ".webp", ".bmp", ".ps",  ".dot"};
    const struct pc_bytes name = without_gz(pc_bytes_str(output_path));
    for (size_t i = 0; i < PC_COUNT(endings); i++)
        if (ends_in_any_case(name, pc_bytes_str(endings[i])))
            return pc_fail(
                ctx, PC_E_USAGE,
                "%s: perfconv draws no %s; name a .svg or .html for a flame graph, or choose with --to",
                output_path, endings[i] + 1);
    return true;
}

const struct pc_format *pc_choose_writer(const struct pc_format *const *formats, struct pc_context *ctx,
                                         const char *to, const char *output_path) {
    if (to)
        return by_name(formats, ctx, to, true);
    struct name_list fitting = {0};
    const struct pc_format *found = match_extension(formats, output_path, &fitting);
    if (!pc_check_not_a_picture(ctx, output_path))
        return NULL;
    if (fitting.count <= 1)
        return found ? found : by_name(formats, ctx, "pprof", true);
    pc_fail(ctx, PC_E_USAGE, "the extension of %s fits several formats; choose with --to: %s", output_path,
            fitting.text);
    return NULL;
}
