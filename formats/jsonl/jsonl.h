// Tables for a warehouse, one JSON object a line (docs/ingestion.md).
#pragma once

#include "core/model/format.h"

void pc_jsonl_write(struct pc_job *job, struct pc_sink *sink);
