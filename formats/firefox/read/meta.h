// Loads a profile's "meta": the interval and start that its samples need, and what it says of the machine.
#pragma once

#include "formats/firefox/read/content.h"

/** `content` is NULL for a child process, of which only the interval and start are used. */
void pc_firefox_load_meta(struct pc_json_document *document, struct pc_firefox_content *content,
                          struct pc_firefox_process *process);
