// perfconv batch: many inputs, each with an output and a row, on all cores.
//
// An input passes through three hands, with a short queue between each two:
//
//     the main thread    finds it (inputs.h)
//     one of the workers skips it if the journal knows it, and else converts it (item.h)
//     the publisher      waits for the disk, gives the output its name, and writes the journal and the row
//
// So no worker ever waits for the disk, and the journal and standard output each have one writer.
#pragma once

#include "tools/perfconv/summary.h"

void pc_cli_run_batch(struct pc_cli_summary *summary);
