// Takes folders and kernel addresses out of paths and names, for --redact.
//
// Many runtimes put a source file into a function's name, so names need it as much as paths do:
//
//     py::run:/home/ann/job.py            py::run:job.py
//     (lambda at /src/secret/a.cc:4:9)    (lambda at a.cc:4:9)
//     render https://host/app/main.js:7   render main.js:7
//     run (app/jobs/job.py:3)             run (job.py:3)
//     net/http.(*conn).serve              stays, as does java/lang/String
#pragma once

#include "core/base/buffer.h"

/** The file's name in a path of any system, or in a URL. It is empty for a URL that names no file. */
struct pc_bytes pc_private_file_name(struct pc_bytes path);
const char *pc_copy_file_name(struct pc_arena *arena, const char *path);
/** Whether the path has more than a file's name and slashes before it. */
bool pc_path_has_folder(struct pc_bytes path);
/** Replaces the content of `out` by `text` with each path cut down to its file's name, and with 0
 * for each kernel address. */
void pc_redact_text(struct pc_bytes text, struct pc_buffer *out);
/** The same for a message of ours, in which any word with a slash inside is a path. */
void pc_redact_message(struct pc_bytes text, struct pc_buffer *out);
/** The front of a name that holds a command line, up to the program's arguments. */
struct pc_bytes pc_name_without_arguments(struct pc_bytes name);
