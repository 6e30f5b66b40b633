// Tells the page what it was made from. A page is passed on without the command's summary, so all that the
// summary would warn of has to be in it.
#pragma once

#include "core/io/sink.h"
#include "core/model/job.h"

/** Writes the members "inputs", "findings" and "unnamedModules". */
void pc_page_write_inputs(struct pc_job *job, struct pc_arena *scratch, struct pc_json *json,
                          struct pc_sink *sink);
