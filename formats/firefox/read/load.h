// Goes through the text of a Firefox profile once, and keeps what content.h lists.
#pragma once

#include "formats/firefox/read/content.h"

/** Also notes what the profile says of the machine in the job's input. */
void pc_firefox_load(struct pc_json_document *document, struct pc_firefox_content *out);
