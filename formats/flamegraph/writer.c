// The flame graph: one HTML page that loads nothing else. The build embeds its markup, style and scripts
// from the files beside this one, and the profile goes between them as data.
#include "core/model/format.h"
#include "core/view/viewer.h"
#include "formats/flamegraph/data.h"

enum { VIEWER_LIMIT_MB = 150 };

static const uint8_t markup[] = {
#include "formats/flamegraph/page.html.inc"
};

static const uint8_t style[] = {
#include "formats/flamegraph/page.css.inc"
};

// Each of these uses only those before it.
static const uint8_t script[] = {
#include "formats/flamegraph/profile.js.inc"

#include "formats/flamegraph/graph.js.inc"

#include "formats/flamegraph/text.js.inc"

#include "formats/flamegraph/canvas.js.inc"

#include "formats/flamegraph/page.js.inc"
};

static void write_page(struct pc_job *job, bool difference, size_t base_totals, struct pc_sink *sink) {
    pc_buffer_add(&sink->out, markup, sizeof markup);
    pc_buffer_str(&sink->out, "<style>\n");
    pc_buffer_add(&sink->out, style, sizeof style);
    pc_buffer_str(&sink->out, "</style>\n");
    pc_flamegraph_write_data(job, difference, base_totals, sink);
    pc_buffer_str(&sink->out, "<script type=\"module\">\n");
    pc_buffer_add(&sink->out, script, sizeof script);
    pc_buffer_str(&sink->out, "</script>\n");
    pc_viewer_check_size(job, sink, "a browser", VIEWER_LIMIT_MB, "--no-inline");
}

static void write_flamegraph(struct pc_job *job, struct pc_sink *sink) {
    write_page(job, false, 0, sink);
}

static void write_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    write_page(job, true, base_totals, sink);
}

const struct pc_format pc_format_flamegraph = {
    .info = {.name = "flamegraph",
             .summary = "an interactive flame graph, as one HTML page",
             .extensions = (const char *const[]){".html", ".htm", NULL},
             .writable = true},
    .write = write_flamegraph,
    .write_difference = write_difference,
};
