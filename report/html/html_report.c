#include "report/html/html_report.h"

#include <string.h>

#include "report/common/json_values.h"
#include "report/html/html_summary.h"
#include "report/html/html_timeline.h"

extern const char html_page[], html_style[], html_script[];

// Prints the page from `rest` up to a marker, and returns what follows that.
static const char *print_until(FILE *out, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    fwrite(rest, 1, (size_t)(found - rest), out);
    return found + strlen(marker);
}

// Only "<" can end a script element or begin a comment in it, and in JSON it stands only within strings.
static void print_without_markup(FILE *out, const json_t *value)
{
    struct text json = {0};
    json_append(&json, value, JSON_COMPACT);
    array_each (byte, &json) {
        if (*byte == '<')
            fputs("\\u003c", out);
        else
            fputc(*byte, out);
    }
    text_free(&json);
}

static void print_data(FILE *out, struct analysis *analysis, const struct report_options *options,
                       size_t most_items)
{
    struct timeline timeline;
    timeline_make(&timeline, analysis, most_items);
    json_t *summary = html_summary(analysis, options);
    json_object_set_new(summary, "timeline", html_timeline_print(out, analysis, &timeline));
    timeline_free(&timeline);
    fputs("<script type=\"application/json\" id=\"data-summary\">", out);
    print_without_markup(out, summary);
    fputs("</script>", out);
    json_decref(summary);
}

void report_analysis_html_within(FILE *out, struct analysis *analysis, const struct report_options *options,
                                 size_t most_items)
{
    const char *rest = print_until(out, html_page, "<!-- style -->");
    fprintf(out, "<style>\n%s</style>", html_style);
    rest = print_until(out, rest, "<!-- data -->");
    print_data(out, analysis, options, most_items);
    rest = print_until(out, rest, "<!-- script -->");
    fprintf(out, "<script type=\"module\">\n%s</script>%s", html_script, rest);
}

void report_analysis_html(FILE *out, struct analysis *analysis, const struct report_options *options)
{
    report_analysis_html_within(out, analysis, options, MOST_TIMELINE_ITEMS);
}
