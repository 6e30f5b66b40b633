// The paths that hiperf keeps, and the feature that holds their symbols.
#pragma once

#include "formats/perfdata/write/writer.h"

void pc_hiperf_spell(struct pc_target_file *spelling);
void pc_hiperf_write_files(struct pc_perfdata_writer *writer);
