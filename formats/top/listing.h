// Writes the source of functions with weights beside the lines: `top --source`.
//
// A profile knows where a function begins and which of its lines have samples, but not where it ends. So a
// listing runs from the first line to a few after the last sample, and skips long stretches without any.
#pragma once

#include "core/view/source_files.h"
#include "formats/top/page.h"

void pc_top_write_listing(struct pc_top_page *page, struct pc_source_files *files);
