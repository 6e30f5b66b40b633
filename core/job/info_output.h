// What `info` prints, for people and as JSON.
#pragma once

#include "core/aggregate/info.h"

void pc_info_write_text(const struct pc_info *info, struct pc_buffer *out);
void pc_info_write_json(const struct pc_info *info, struct pc_buffer *out);
