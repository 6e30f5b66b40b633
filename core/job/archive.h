// Finds the profiles in a zip or tar archive, and in the archives within it.
//
// A job has to know how many there are before it reads the first, since several make a merge. So the archive
// is gone through once, and each member is put to the formats' probes. A member that is no profile is read to
// its end, because a wrong checksum may mean that damage has only made it look like none.
//
// Some members hold nothing but names for the profile beside them, as in a Perfetto bundle. Such a companion
// is read as if it were appended to each profile of its format in the same archive.
#pragma once

#include "core/io/archive.h"
#include "core/model/format.h"

/* struct pc_archive is a handle of the public header, which has pc_archive_count(), _name() and _destroy().
 * It may outlive the job that made it, but not that job's context. */

/** Takes over `source`, which was opened from `input`, and for which pc_is_archive() holds. NULL if the
 * context failed, as it does if there is no profile. `formats` ends in NULL; it and `input` are borrowed. */
struct pc_archive *pc_archive_create(const struct pc_job *job, const struct pc_format *const *formats,
                                     const struct pc_input *input, struct pc_source *source);

/** An app is a zip file too, of thousands of resources and no profile. */
bool pc_archive_is_app(const char *name);
/** Whether a match is too weak for one file among many. A list of names and numbers, such as /proc/vmstat in
 * a bug report, reads as folded stacks of one frame. */
bool pc_archive_doubts(const struct pc_format *format, enum pc_match match, struct pc_bytes head);

/** Such as "bugreport.zip/FS/data/app.trace". It is the archive's own text, and no path to open. */
const char *pc_archive_full_name(const struct pc_archive *archive, size_t index);
const struct pc_input *pc_archive_input(const struct pc_archive *archive);
const struct pc_context *pc_archive_context(const struct pc_archive *archive);
/** Warns if the profiles are of several formats, as a recording and its own conversion would be. */
void pc_archive_check_merge(const struct pc_archive *archive, const struct pc_job *job);
/** Tells the job's report of the members that are passed over, and of damage outside the profiles. */
void pc_archive_report(const struct pc_archive *archive, const struct pc_job *job);

/** Opens a profile, which has to be closed before the next. NULL if the context failed. */
struct pc_source *pc_archive_open_profile(struct pc_archive *archive, size_t index);
/** Takes over the source of the open profile, which is at offset 0, and returns it with its companions. */
struct pc_source *pc_archive_append_companions(struct pc_archive *archive, size_t index,
                                               struct pc_source *source);
