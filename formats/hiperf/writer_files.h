// The paths that hiperf keeps, and the feature that holds their symbols.
#pragma once

#include "formats/perfdata/write.h"

void pc_hiperf_spell(struct pc_spelling *spelling);
void pc_hiperf_write_files(struct pc_perfdata_writer *writer);
