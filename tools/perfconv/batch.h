// perfconv batch: many inputs, each with an output and a row, on all cores.
#pragma once

#include "verdict.h"

void pc_cli_run_batch(struct pc_cli_verdict *verdict);
