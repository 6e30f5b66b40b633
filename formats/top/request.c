#include "formats/top/request.h"

#include "core/io/file.h"
#include "core/transform/lists.h"
#include "core/transform/matcher.h"

enum { DEFAULT_ROWS = 30 };
/** As in `perf report`. */
#define DEFAULT_TREE_PERCENT 0.5

enum pc_top_kind pc_top_kind_of(const struct pc_options *options) {
    if (options->callers || options->callees)
        return PC_TOP_CALLS;
    return options->tree ? PC_TOP_TREE : options->source ? PC_TOP_SOURCE : PC_TOP_HOTTEST;
}

struct pc_top_query pc_top_query_of(const struct pc_options *options, enum pc_sheet_style style) {
    const enum pc_top_kind kind = pc_top_kind_of(options);
    const bool is_limited = pc_sheet_is_for_people(style) && kind != PC_TOP_TREE && options->min_percent == 0;
    const double usual_percent = kind == PC_TOP_TREE && !options->rows ? DEFAULT_TREE_PERCENT : 0;
    return (struct pc_top_query){
        .by_total = options->sort ? options->sort == PC_SORT_TOTAL : kind != PC_TOP_HOTTEST,
        .most_rows = options->rows ? options->rows
                     : is_limited  ? DEFAULT_ROWS
                                   : SIZE_MAX,
        .min_percent = options->min_percent == 0 ? usual_percent : PC_MAX(options->min_percent, 0)};
}

static void check_kind(const struct pc_options *options, struct pc_context *ctx) {
    const char *const kinds[] = {options->callers   ? "--callers"
                                 : options->callees ? "--callees"
                                                    : NULL,
                                 options->tree ? "--tree" : NULL, options->source ? "--source" : NULL};
    const char *kind = NULL;
    for (size_t i = 0; i < PC_COUNT(kinds); i++) {
        if (kind && kinds[i])
            pc_fail(ctx, PC_E_USAGE, "%s and %s are different tables; leave out one", kind, kinds[i]);
        kind = kinds[i] ? kinds[i] : kind;
    }
    const enum pc_group_by by = pc_group_by_of(options->by);
    const bool suits_tree = by != PC_GROUP_BY_FILE && by != PC_GROUP_BY_MODULE;
    if (kind && by != PC_GROUP_BY_FUNCTION && !(options->tree && suits_tree) &&
        !(options->source && by == PC_GROUP_BY_LINE))
        pc_fail(ctx, PC_E_USAGE, "%s cannot go by %.64s; leave out --by", kind, options->by);
}

void pc_top_check_options(struct pc_job *job) {
    const struct pc_options *options = job->options;
    struct pc_arena scratch = {.ctx = job->ctx};
    check_kind(options, job->ctx);
    if (options->callers)
        pc_matcher_from_option(&scratch, "--callers", options->callers, false);
    if (options->callees)
        pc_matcher_from_option(&scratch, "--callees", options->callees, false);
    if (options->source)
        pc_matcher_from_option(&scratch, "--source", options->source, false);
    else if (pc_listed(options->source_dirs))
        pc_fail(job->ctx, PC_E_USAGE, "--source-dir needs --source, to say which functions to list");
    for (const char *const *folder = options->source_dirs; pc_listed(folder); folder++)
        if (!pc_file_is_directory(job->ctx, *folder))
            pc_fail(job->ctx, PC_E_IO, "--source-dir: %s is no folder", *folder);
    pc_arena_release(&scratch);
}
