// The flame graph: one HTML page that loads nothing else. The build embeds the markup beside this file and
// the style and modules of viewer/, and the profile goes between them as data.
#include "core/base/text.h"
#include "core/model/format.h"
#include "core/view/viewer.h"
#include "formats/flamegraph/data.h"

enum { VIEWER_LIMIT_MB = 150 };

static const uint8_t markup[] = {
#include "formats/flamegraph/page.html.inc"
};

static const uint8_t style[] = {
#include "formats/flamegraph/viewer/viewer.css.inc"
};

// Each of these imports only those before it.
static const uint8_t modules[] = {
#include "formats/flamegraph/viewer/column.js.inc"

#include "formats/flamegraph/viewer/threads.js.inc"

#include "formats/flamegraph/viewer/profile.js.inc"

#include "formats/flamegraph/viewer/weights.js.inc"

#include "formats/flamegraph/viewer/figures.js.inc"

#include "formats/flamegraph/viewer/graph.js.inc"

#include "formats/flamegraph/viewer/search.js.inc"

#include "formats/flamegraph/viewer/address.js.inc"

#include "formats/flamegraph/viewer/dom.js.inc"

#include "formats/flamegraph/viewer/palette.js.inc"

#include "formats/flamegraph/viewer/scene.js.inc"

#include "formats/flamegraph/viewer/flame_canvas.js.inc"

#include "formats/flamegraph/viewer/flames.js.inc"

#include "formats/flamegraph/viewer/graph_view.js.inc"

#include "formats/flamegraph/viewer/table.js.inc"

#include "formats/flamegraph/viewer/table_view.js.inc"

#include "formats/flamegraph/viewer/sandwich_view.js.inc"

#include "formats/flamegraph/viewer/activity.js.inc"

#include "formats/flamegraph/viewer/timeline.js.inc"

#include "formats/flamegraph/viewer/inputs_view.js.inc"

#include "formats/flamegraph/viewer/toolbar.js.inc"

#include "formats/flamegraph/viewer/workbench.js.inc"

#include "formats/flamegraph/viewer/viewer.js.inc"

#include "formats/flamegraph/viewer/page.js.inc"
};

/** A page in one file has nothing to import from, so the modules become one, without their imports. */
static void join_modules(struct pc_buffer *out) {
    bool in_import = false;
    for (struct pc_bytes rest = pc_bytes_of(modules, sizeof modules); rest.size;) {
        const struct pc_bytes line = pc_text_split(&rest, '\n');
        if (in_import || pc_bytes_starts(line, "import ")) {
            in_import = !pc_text_contains(line, ";");
        } else {
            pc_buffer_bytes(out, line);
            pc_buffer_char(out, '\n');
        }
    }
}

static void write_page(struct pc_job *job, struct pc_sink *sink) {
    pc_buffer_add(&sink->out, markup, sizeof markup);
    pc_buffer_str(&sink->out, "<style>\n");
    pc_buffer_add(&sink->out, style, sizeof style);
    pc_buffer_str(&sink->out, "</style>\n<script type=\"application/json\" id=\"perfconv-data\">\n");
    pc_flamegraph_write_data(job, sink);
    pc_buffer_str(&sink->out, "</script>\n<script type=\"module\">\n");
    join_modules(&sink->out);
    pc_buffer_str(&sink->out, "</script>\n");
    pc_viewer_check_size(job, sink, "a browser", VIEWER_LIMIT_MB, "--no-inline");
}

static void write_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    (void)base_totals; // The job's runs say more.
    write_page(job, sink);
}

const struct pc_format pc_format_flamegraph = {
    .info = {.name = "flamegraph",
             .summary = "an interactive flame graph, as one HTML page",
             .extensions = (const char *const[]){".html", ".htm", NULL},
             .writable = true},
    .write = write_page,
    .write_difference = write_difference,
    .needs.single_samples = true,
};
