// A flame graph, or a difference, as a picture for a ticket or a README.
//
// Such pages show an SVG as an image, or strip its scripts and styles, so this has only shapes and text with
// plain attributes. Each box has a <title> with its whole name and weight, which a browser shows on hover.
// The font is monospaced, since only then is it known, without measuring, how much of a name fits its box.
#include "core/aggregate/comparison.h"
#include "core/base/text.h"
#include "core/model/format.h"
#include "core/view/diff_words.h"
#include "core/view/sheet.h"
#include "core/view/sheet_styles.h"
#include "core/view/short_name_forms.h"
#include "core/view/viewer.h"
#include "formats/svg/boxes.h"
#include "formats/svg/colors.h"

#include <math.h>

/* In pixels. */
enum {
    WIDTH = 1200,
    MARGIN = 16,
    GRAPH_WIDTH = WIDTH - 2 * MARGIN,
    LEVEL = 18,
    LINE = 17,
    TITLE_BASELINE = 30
};
enum { PADDING = 4, BASELINE = 12, SWATCH = 11 };
#define COLUMN 6.65 // Of a monospaced font of 11 pixels.
#define NARROWEST_BOX 1.0

enum { MOST_LEVELS = 150, LEAST_LABEL_COLUMNS = 4, TITLE_COLUMNS = 100, LINE_COLUMNS = 172 };
enum { TEXT_COLOR = 0x1b1b1d, QUIET_COLOR = 0x55595f, WARNING_COLOR = 0xa8400a };

struct writer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    const struct pc_comparison *comparison; // NULL unless two sides are compared.
    struct pc_svg_boxes boxes;
    struct pc_unit unit;
    struct pc_buffer *out;
    struct pc_buffer name, text; // `text` is printable.
    int y;                       // Of the next line's baseline.
};

/* ---- XML ---- */

/** Writes printable text. It has no control characters, which leaves two more that XML forbids. */
static void write_escaped(struct writer *w, struct pc_bytes text) {
    for (size_t i = 0; i < text.size; i++) {
        const struct pc_bytes rest = pc_bytes_after(text, i);
        const char c = (char)text.data[i];
        if (c == '<' || c == '>' || c == '&') {
            pc_buffer_str(w->out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        } else if (pc_bytes_starts(rest, "\xef\xbf\xbe") || pc_bytes_starts(rest, "\xef\xbf\xbf")) {
            pc_buffer_str(w->out, "\xef\xbf\xbd");
            i += 2;
        } else {
            pc_buffer_char(w->out, c);
        }
    }
}

static void write_length(struct writer *w, const char *attribute, double pixels) {
    pc_buffer_printf(w->out, " %s=\"", attribute);
    pc_buffer_fixed(w->out, pixels, pixels == floor(pixels) ? 0 : 1);
    pc_buffer_char(w->out, '"');
}

static void write_rect(struct writer *w, double x, int y, double width, int height, uint32_t color) {
    pc_buffer_str(w->out, "<rect");
    write_length(w, "x", x);
    write_length(w, "width", width);
    pc_buffer_printf(w->out, " y=\"%d\" height=\"%d\"%s fill=\"#%06x\"/>", y, height,
                     width >= 6 ? " rx=\"2\"" : "", (unsigned)color);
}

static void write_text(struct writer *w, double x, int y, const char *attributes, struct pc_bytes text) {
    pc_buffer_str(w->out, "<text");
    write_length(w, "x", x);
    pc_buffer_printf(w->out, " y=\"%d\"%s>", y, attributes);
    write_escaped(w, text);
    pc_buffer_str(w->out, "</text>");
}

/* ---- Words ---- */

static void add_weight(struct writer *w, double weight) {
    pc_format_mean(&w->text, weight, w->unit, false);
}

static void add_change(struct pc_buffer *out, const double weights[PC_SIDES]) {
    if (weights[PC_BASE] <= 0 || weights[PC_CHANGED] <= 0) {
        pc_buffer_str(out, weights[PC_BASE] <= 0 ? "new" : "gone");
        return;
    }
    const double percent = 100 * (weights[PC_CHANGED] / weights[PC_BASE] - 1);
    pc_buffer_char(out, percent < 0 ? '-' : '+');
    pc_buffer_fixed(out, fabs(percent), fabs(percent) < 10 ? 1 : 0);
    pc_buffer_char(out, '%');
}

/** Writes `text`, which may be several lines, and empties it. */
static void write_lines(struct writer *w, uint32_t color) {
    char attributes[32];
    pc_message_printf(attributes, sizeof attributes, " fill=\"#%06x\"", (unsigned)color);
    w->name.size = 0;
    for (struct pc_bytes rest = pc_buffer_view(&w->text); rest.size;)
        pc_write_wrapped(&w->name, pc_text_split(&rest, '\n'), LINE_COLUMNS);
    for (struct pc_bytes rest = pc_buffer_view(&w->name); rest.size; w->y += LINE) {
        write_text(w, MARGIN, w->y, attributes, pc_text_split(&rest, '\n'));
        pc_buffer_char(w->out, '\n');
    }
    w->text.size = 0;
}

static void add_input_text(struct writer *w, struct pc_bytes text) {
    w->name.size = 0;
    pc_text_printable(&w->name, text);
    pc_fit_name(&w->text, PC_NAME_OTHER, pc_buffer_view(&w->name), TITLE_COLUMNS);
}

static void describe_profile(struct writer *w) {
    const struct pc_event_type *event = &w->profile->events.at[w->boxes.event];
    const struct pc_bytes unit = pc_profile_text(w->profile, event->unit);
    const double *weights = w->boxes.all.at[0].weights;
    add_weight(w, weights[PC_CHANGED]);
    if (w->unit.dimension != PC_UNIT_TIME && unit.size && !pc_bytes_is(unit, "count")) {
        pc_buffer_char(&w->text, ' ');
        add_input_text(w, unit);
    }
    pc_buffer_str(&w->text, unit.size && !pc_bytes_is(unit, "count") ? " of " : " ");
    add_input_text(w, pc_profile_text(w->profile, event->name));
    int64_t samples = 0;
    for (size_t i = 0; event->counted && i < w->profile->totals.count; i++)
        samples += w->profile->totals.at[i].count;
    if (w->boxes.is_difference) {
        pc_buffer_str(&w->text, " against a base of ");
        add_weight(w, weights[PC_BASE]);
    } else if (samples > 0) {
        pc_buffer_str(&w->text, ", in ");
        pc_buffer_int(&w->text, samples);
        pc_buffer_str(&w->text, samples == 1 ? " sample" : " samples");
    }
    if (w->profile->inputs.count > 1)
        pc_buffer_printf(&w->text, ", from %zu recordings", w->profile->inputs.count);
    write_lines(w, QUIET_COLOR);
    for (size_t i = 0; i < w->profile->inputs.count && !w->text.size; i++)
        if (w->profile->inputs.at[i].damaged || w->profile->inputs.at[i].salvaged)
            pc_buffer_str(&w->text, "An input is damaged, so samples and names may be missing.");
    write_lines(w, WARNING_COLOR);
}

static void describe_comparison(struct writer *w) {
    const struct pc_words words = {.job = w->job, .out = &w->text};
    pc_describe_doubts(&words, w->comparison);
    write_lines(w, WARNING_COLOR);
    for (int side = 0; side < PC_SIDES; side++) {
        pc_describe_side(&words, w->comparison, side);
        pc_buffer_char(&w->text, '\n');
    }
    pc_buffer_str(&w->text, w->comparison->by_share ? "The base is scaled to the new total." : "");
    write_lines(w, QUIET_COLOR);
    pc_describe_growth(&words, w->comparison);
    write_lines(w, TEXT_COLOR);
}

static void write_heading(struct writer *w) {
    add_input_text(w, pc_viewer_title(w->profile, &w->arena));
    pc_buffer_str(&w->text, w->boxes.is_difference ? ": what changed" : "");
    write_text(w, MARGIN, TITLE_BASELINE,
               " font-family=\"Helvetica, Arial, sans-serif\" font-size=\"17\" font-weight=\"bold\"",
               pc_buffer_view(&w->text));
    pc_buffer_char(w->out, '\n');
    w->text.size = 0;
    w->y = TITLE_BASELINE + LINE + PADDING;
    if (!w->boxes.all.count) {
        pc_buffer_str(&w->text, "No samples.");
        write_lines(w, QUIET_COLOR);
    } else {
        (w->comparison ? describe_comparison : describe_profile)(w);
    }
}

/* ---- The legend ---- */

/** Returns where the next one goes. */
static double write_swatch(struct writer *w, double x, uint32_t color, const char *meaning) {
    write_rect(w, x, w->y - SWATCH + 1, SWATCH, SWATCH, color);
    write_text(w, x + SWATCH + PADDING, w->y, "", pc_bytes_str(meaning));
    return x + SWATCH + PADDING + (double)(strlen(meaning) + 3) * COLUMN;
}

static void write_legend(struct writer *w) {
    double x = MARGIN;
    pc_buffer_printf(w->out, "<g fill=\"#%06x\">", (unsigned)QUIET_COLOR);
    if (w->boxes.is_difference) {
        x = write_swatch(w, x, pc_svg_change_color(1, 2), "Grew");
        x = write_swatch(w, x, pc_svg_change_color(2, 1), "Shrank");
        x = write_swatch(w, x, PC_SVG_GREY, w->comparison ? "Within noise" : "Unchanged");
    }
    unsigned shown = 0;
    for (size_t i = 1; !w->boxes.is_difference && i < w->boxes.all.count; i++)
        shown |= w->boxes.all.at[i].narrow_count ? 0 : 1U << w->boxes.all.at[i].function.category;
    for (unsigned category = 0; shown & (shown - 1) && category < PC_CATEGORY_COUNT; category++)
        if (shown & 1U << category)
            x = write_swatch(w, x, pc_svg_category_color(category), pc_svg_category_name(category));
    pc_buffer_str(&w->text, w->boxes.is_difference
                                ? "Callees stand below their callers, as wide as both sides together."
                                : "Callees stand below their callers, as wide as their weight.");
    if (w->boxes.levels_left_out)
        pc_buffer_printf(&w->text, " Levels too deep to draw: %u.", (unsigned)w->boxes.levels_left_out);
    write_text(w, WIDTH - MARGIN, w->y, " text-anchor=\"end\"", pc_buffer_view(&w->text));
    w->text.size = 0;
    pc_buffer_str(w->out, "</g>\n");
}

/* ---- Boxes ---- */

/** Into `name`, printable. */
static void name_box(struct writer *w, const struct pc_svg_box *box) {
    w->text.size = w->name.size = 0;
    if (box->narrow_count)
        pc_buffer_printf(&w->text, "%u smaller", (unsigned)box->narrow_count);
    else if (box->depth == 0)
        pc_buffer_str(&w->text, "all");
    else
        pc_describe_function(w->profile, &box->function, &w->text);
    if (pc_expand_if_large(w->job->ctx, w->text.size))
        pc_text_printable(&w->name, pc_buffer_view(&w->text));
    w->text.size = 0;
}

static void write_tooltip(struct writer *w, const struct pc_svg_box *box) {
    pc_buffer_str(&w->text, " (");
    if (w->boxes.is_difference) {
        add_weight(w, box->weights[PC_BASE]);
        pc_buffer_str(&w->text, " to ");
    }
    add_weight(w, box->weights[PC_CHANGED]);
    pc_buffer_str(&w->text, ", ");
    if (w->boxes.is_difference)
        add_change(&w->text, box->weights);
    else
        pc_buffer_fixed(&w->text, 100 * box->width, 2);
    pc_buffer_str(&w->text, !w->boxes.is_difference ? "%)" : box->is_noise ? ", within noise)" : ")");
    pc_buffer_str(w->out, "<title>");
    write_escaped(w, pc_buffer_view(&w->name));
    write_escaped(w, pc_buffer_view(&w->text));
    pc_buffer_str(w->out, "</title>");
    w->text.size = 0;
}

/** Appends `name` to `text`. Where even "Class::method" has no room, the start of the method says most, since
 * the box above mostly shows the class. */
static void add_fitted_name(struct writer *w, size_t columns) {
    pc_fit_name(&w->text, PC_NAME_FUNCTION, pc_buffer_view(&w->name), 0);
    if (pc_text_width(pc_buffer_view(&w->text)) <= columns) {
        w->text.size = 0;
        pc_fit_name(&w->text, PC_NAME_FUNCTION, pc_buffer_view(&w->name), columns);
        return;
    }
    w->name.size = 0;
    pc_buffer_bytes(&w->name, pc_buffer_view(&w->text));
    w->text.size = 0;
    const struct pc_bytes brief = pc_buffer_view(&w->name);
    struct pc_bytes method = brief;
    const bool is_label = pc_bytes_starts(brief, "["); // Such as "[libc.so]".
    for (size_t i = 1; !is_label && i + 1 < brief.size; i++) {
        const struct pc_bytes rest = pc_bytes_after(brief, i + 1);
        const bool ends_scope = brief.data[i] == '.' || (brief.data[i] == ':' && brief.data[i - 1] == ':');
        if (ends_scope && pc_is_word_byte(rest.data[0]) && !pc_bytes_starts(rest, "operator"))
            method = rest;
    }
    const bool fits = pc_text_width(method) <= columns;
    pc_buffer_bytes(&w->text, fits ? method : pc_first_columns(method, columns - 1));
    pc_buffer_str(&w->text, fits ? "" : "\xe2\x80\xa6");
}

/** A picture may be all that its reader gets, so a box with room to spare also shows its share or change. */
static void write_label(struct writer *w, const struct pc_svg_box *box, double x, int y, double width) {
    size_t columns = (size_t)fmax((width - 1.5 * PADDING) / COLUMN, 0);
    const size_t name_columns = pc_text_width(pc_buffer_view(&w->name)), enough_for_a_name = 18;
    if (!columns || columns < PC_MIN(name_columns, LEAST_LABEL_COLUMNS) ||
        (box->narrow_count && columns < name_columns))
        return;
    if (w->boxes.is_difference && !box->is_noise && box->weights[PC_BASE] != box->weights[PC_CHANGED]) {
        add_change(&w->text, box->weights);
    } else if (!w->boxes.is_difference && box->depth > 0) {
        pc_buffer_fixed(&w->text, 100 * box->width, 1);
        pc_buffer_char(&w->text, '%');
    }
    if (w->text.size && columns >= w->text.size + 2 + PC_MAX(PC_MIN(name_columns, enough_for_a_name), 1)) {
        write_text(w, x + width - PADDING, y, " text-anchor=\"end\" fill-opacity=\".7\"",
                   pc_buffer_view(&w->text));
        columns -= w->text.size + 2;
    }
    w->text.size = 0;
    add_fitted_name(w, columns);
    write_text(w, x + PADDING, y, "", pc_buffer_view(&w->text));
    w->text.size = 0;
}

static uint32_t color_of(const struct writer *w, const struct pc_svg_box *box) {
    if (w->boxes.is_difference)
        return box->is_noise ? PC_SVG_GREY
                             : pc_svg_change_color(box->weights[PC_BASE], box->weights[PC_CHANGED]);
    return box->narrow_count || box->depth == 0 ? PC_SVG_GREY
                                                : pc_svg_function_color(w->profile, &box->function);
}

static void write_box(struct writer *w, const struct pc_svg_box *box, int top) {
    const double whole = box->width * GRAPH_WIDTH,
                 width = whole - fmin(1, whole / 4); // The rest parts neighbours.
    const double x = MARGIN + box->x * GRAPH_WIDTH;
    const int y = top + (int)box->depth * LEVEL;
    name_box(w, box);
    pc_buffer_str(w->out, "<g>");
    write_tooltip(w, box);
    write_rect(w, x, y, width, LEVEL - 1, color_of(w, box));
    write_label(w, box, x, y + BASELINE, width);
    pc_buffer_str(w->out, "</g>\n");
}

/* ---- The picture ---- */

static void write_picture(struct pc_job *job, const struct pc_comparison *comparison, struct pc_sink *sink) {
    struct writer w = {
        .arena = {.ctx = job->ctx}, .job = job, .profile = job->profile, .comparison = comparison};
    struct pc_buffer heading = {.arena = &w.arena};
    w.name.arena = w.text.arena = &w.arena;
    w.boxes = pc_svg_lay_out(
        job, comparison,
        (struct pc_svg_limits){.narrowest = NARROWEST_BOX / GRAPH_WIDTH, .levels = MOST_LEVELS}, &w.arena);
    w.unit = pc_event_unit(w.profile, w.boxes.event);
    w.out = &heading; // The picture's height comes before it, and depends on it.
    if (pc_ok(job->ctx))
        write_heading(&w);
    const int top = w.y - PADDING;
    w.y = top + (int)w.boxes.levels * LEVEL + LINE + PADDING;
    w.out = &sink->out;
    pc_buffer_printf(
        w.out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "font-family=\"Menlo, Consolas, DejaVu Sans Mono, monospace\" font-size=\"11\" fill=\"#%06x\">\n"
        "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#ffffff\"/>\n",
        WIDTH, w.y + MARGIN, WIDTH, w.y + MARGIN, (unsigned)TEXT_COLOR);
    pc_buffer_bytes(w.out, pc_buffer_view(&heading));
    for (size_t i = 0; i < w.boxes.all.count && pc_sink_step(sink); i++)
        write_box(&w, &w.boxes.all.at[i], top);
    if (w.boxes.all.count)
        write_legend(&w);
    pc_buffer_str(w.out, "</svg>\n");
    if (w.boxes.levels_left_out)
        pc_report_note(job->report, PC_NOTE_DEGRADED, "deep-stacks", w.boxes.levels_left_out,
                       "levels of calls below the %d that a picture has room for; --to flamegraph shows all",
                       MOST_LEVELS);
    pc_arena_release(&w.arena);
}

static void write_svg(struct pc_job *job, struct pc_sink *sink) {
    write_picture(job, NULL, sink);
}

static void write_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    (void)base_totals; // The comparison goes by the job's runs.
    struct pc_arena arena = {.ctx = job->ctx};
    pc_comparison_vec comparisons = {0};
    pc_compare(job, PC_COMPARE_CHOSEN, &arena, &comparisons);
    if (comparisons.count > 1)
        pc_fail(job->ctx, PC_E_USAGE, "a picture shows one event; give --event once, or use --to flamegraph");
    if (pc_ok(job->ctx))
        write_picture(job, &comparisons.at[0], sink);
    pc_arena_release(&arena);
}

const struct pc_format pc_format_svg = {
    .info = {.name = "svg",
             .summary = "a flame graph as a picture, without a script",
             .extensions = (const char *const[]){".svg", NULL},
             .writable = true},
    .write = write_svg,
    .write_difference = write_difference,
    .needs = {.one_event = true},
};
