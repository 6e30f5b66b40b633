// Chooses formats: the reader by the input's content, and the writer by its name or the output's extension.
//
// Each format's probe says how well the first bytes fit, and the surest wins. A magic comes before any guess,
// also the magic of a format that we do not read (foreign.h). Where there is no one answer, these functions
// fail the context with advice, and return NULL.
#pragma once

#include "core/model/format.h"

/** `from` is the option, or NULL. Leaves the source where it is. */
const struct pc_format *pc_choose_reader(const struct pc_format *const *formats, const char *from,
                                         struct pc_source *source);
/** The format that fits `head` best, and how well. It fails nothing; `*out` is NULL if none fits. */
enum pc_match pc_detect_format(const struct pc_format *const *formats, struct pc_bytes head,
                               const struct pc_format **out);
/** The format that the option `from` names; NULL if that is not set. */
const struct pc_format *pc_reader_named(const struct pc_format *const *formats, struct pc_context *ctx,
                                        const char *from);
/** `to` is the option, or NULL. `output_path` is NULL unless the output has one. */
const struct pc_format *pc_choose_writer(const struct pc_format *const *formats, struct pc_context *ctx,
                                         const char *to, const char *output_path);
/** Whether the option `from`, if set, names a format that can be read. */
bool pc_check_reader_name(const struct pc_format *const *formats, struct pc_context *ctx, const char *from);
/** The one format that the extension means, else NULL; it does not fail. `path` may be NULL. */
const struct pc_format *pc_writer_by_extension(const struct pc_format *const *formats, const char *path);
/** Fails for a name such as "flame.png", under which no format of ours belongs. `output_path` may be NULL. */
bool pc_check_not_a_picture(struct pc_context *ctx, const char *output_path);
