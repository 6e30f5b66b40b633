#include "formats/perfdata/write/translation.h"

void pc_write_note(const struct pc_perfdata_writer *w, enum pc_note_kind kind, const char *code,
                   uint64_t count, const char *what) {
    if (count)
        pc_report_note(w->job->report, kind, code, count, "%s, which a %s recording cannot hold", what,
                       w->dialect->name);
}
