// Takes folders and kernel addresses out of a job's report, for --redact.
//
// A flame graph's page shows the report's notes, and the report is passed on with the output as often as not.
#pragma once

#include "core/model/report.h"

/** After the last input. What a writer adds later is about the output, and stays whole. */
void pc_redact_report(struct pc_report *report);
