// Carries what one job has reported over to another, which takes up its work.
#pragma once

#include "core/model/report.h"

/** Adds all that reading inputs has put into `from`. False if memory is short. */
bool pc_report_add(struct pc_report *report, const struct pc_report *from);
/** Takes all that away again. */
void pc_report_clear(struct pc_report *report);
