#include "analyzer/findings/explanation.h"
#include "analyzer/findings/selection.h"
#include "analyzer/model/places.h"
#include "analyzer/questions/overview.h"
#include "report/analysis/analysis_report.h"
#include "report/analysis/finding_text.h"
#include "report/analysis/job_report.h"
#include "report/common/not_judged.h"
#include "report/common/run_offer.h"
#include "report/common/terminal.h"
#include "support/text.h"
#include "support/units.h"
#include "support/words.h"

static void print_verdicts(FILE *out, struct analysis *analysis, const struct call_path *path)
{
    struct path_verdicts verdicts = count_verdicts(analysis, path);
    print_line(out, "%s: %s", event_place(&analysis->arena, analysis->recording, path->events[0]),
               analysis->recording->names.items[path->name]);
    print_call_path(out, analysis, path);
    for (int reason = 0; reason < REASON_COUNT; reason++) {
        const struct tally *tally = &verdicts.by_reason[reason];
        if (tally->count > 0)
            print_line(out, "  %s in %zu: %s", verdict_state_name(reason_state(reason)), tally->count,
                       explain_verdict(analysis, tally->example));
    }
    fputc('\n', out);
}

static void print_limits(FILE *out, const struct analysis *analysis, const struct overview *overview)
{
    const struct limit_share *shares = overview->shares;
    struct text others = {0};
    for (int i = 1; i < LIMIT_COUNT && shares[i].time_ns > analysis->run_ns / 50; i++)
        text_format(&others, "%s%s (%s)", i == 1 ? ", then by " : ", ", run_limit_title(shares[i].limit),
                    PERCENTAGE(shares[i].time_ns, analysis->run_ns));
    print_line(out, "It is limited by %s (%s)%s.", run_limit_title(shares[0].limit),
               PERCENTAGE(shares[0].time_ns, analysis->run_ns), text_string(&others));
    text_free(&others);
}

static void print_if_any(FILE *out, const char *sentence)
{
    if (sentence)
        print_line(out, "%s", sentence);
}

static void print_overview(FILE *out, struct analysis *analysis, const struct report_options *options)
{
    const struct recording *recording = analysis->recording;
    struct overview overview = *options->overview;
    print_line(out, "%s ran for %s after %s of start-up%s%s.", recording->runs.items[0].command,
               DURATION(analysis->run_ns), DURATION(analysis->timing.start_up_ns),
               recording->devices.count > 0 ? ", on " : "",
               recording->devices.count > 0 ? recording->devices.items[0].name : "");
    print_limits(out, analysis, &overview);
    print_if_any(out, describe_sharing(analysis, &overview));
    print_if_any(out, describe_balance(analysis));
    print_if_any(out, describe_critical_rank(analysis, &overview));
    for (const struct hint *hint = overview.hints; hint < overview.hints + overview.hint_count; hint++)
        print_line(out, "%s: cuadvise %s%s%s%s", hint->text, hint->command, options->recording_option,
                   hint->argument ? " " : "",
                   hint->argument ? quote_word(&analysis->arena, hint->argument) : "");
    print_not_judged(out, analysis, "Not judged:");
    fputc('\n', out);
}

static void print_every_verdict(FILE *out, struct analysis *analysis)
{
    fputs("Every wait and copy:\n\n", out);
    array_each (path, &analysis->paths.list) {
        if (path_has_verdicts(analysis, path))
            print_verdicts(out, analysis, path);
    }
}

// Text that is kept only if it fits the screen.
struct page {
    FILE *draft;
    char *lines;
    size_t length;
    size_t kept_length;
    struct screen screen;
};

static bool keep_if_it_fits(struct page *page, size_t rows_to_leave)
{
    fflush(page->draft);
    page->lines[page->length] = '\0';
    bool fits = page->screen.rows == 0 ||
                screen_rows_for(page->screen, page->lines) + rows_to_leave <= page->screen.rows;
    if (fits)
        page->kept_length = page->length;
    else
        fseek(page->draft, (long)page->kept_length, SEEK_SET);
    return fits;
}

// On a terminal, the first group is shown in full, then others while a few headlines still fit below them.
// Returns how many were shown in full.
static size_t print_groups(FILE *out, struct analysis *analysis, const struct report_options *options,
                           size_t closing_rows)
{
    const size_t headline_rows = 4;
    const struct finding_group *groups = analysis->groups.items;
    size_t most = LESSER(analysis->groups.count, options->most_groups > 0 ? options->most_groups : SIZE_MAX);
    struct page page = {0};
    page.draft = open_memstream(&page.lines, &page.length);
    print_overview(page.draft, analysis, options);
    keep_if_it_fits(&page, 0);
    size_t count = 0;
    for (; count < most; count++) {
        print_finding_group(page.draft, analysis, &groups[count], options->recording_option);
        if (!keep_if_it_fits(&page, closing_rows + LESSER(most - count - 1, headline_rows)))
            break;
        if (options->most_groups == 0 && !options->lists_all)
            page.screen = screen_of(out);
    }
    for (size_t i = count; i < most; i++) {
        print_group_headline(page.draft, analysis, &groups[i]);
        if (!keep_if_it_fits(&page, closing_rows))
            break;
    }
    fclose(page.draft);
    fwrite(page.lines, 1, page.kept_length, out);
    free(page.lines);
    return count;
}

static void add_count(struct text *list, size_t count, const char *what)
{
    if (count > 0)
        text_format(list, "%s%zu %s", list->count > 0 ? ", " : "", count, what);
}

static void print_left_out(FILE *out, const struct left_out *left_out)
{
    struct text list = {0};
    add_count(&list, left_out->filtered, "filtered out");
    add_count(&list, left_out->in_baseline, "in the baseline");
    add_count(&list, left_out->intended, "marked as intended");
    if (list.count > 0)
        print_line(out, "Findings that are not shown: %s.", list.items);
    if (left_out->accepted_doubts > 0)
        print_line(out, "The baseline accepts %zu call path%s that could not be judged.",
                   left_out->accepted_doubts, PLURAL(left_out->accepted_doubts));
    text_free(&list);
}

static void print_summary(FILE *out, struct analysis *analysis, size_t shown_groups)
{
    size_t count = count_headlines(analysis, 0);
    if (shown_groups < analysis->groups.count) {
        size_t more = count_headlines(analysis, shown_groups);
        print_line(out, "To see %zu more finding%s in full, add --top all.", more, PLURAL(more));
    }
    if (count == 0) {
        print_line(out, "%s%s", analysis_judged_all(analysis) ? STYLE_GAIN : STYLE_PLAIN,
                   describe_no_findings(&analysis->arena, analysis));
    } else if (analysis->groups.count > 1) {
        print_line(out, "Fixing all %zu " STYLE_GAIN "%s" STYLE_PLAIN ".", count,
                   describe_saving(analysis, total_saving(analysis), false));
    }
}

void report_analysis_text(FILE *out, struct analysis *analysis, const struct report_options *options)
{
    const size_t summary_rows = 5; // with the shell's prompt
    const size_t offer_rows = 2;
    int64_t offer_ns = run_offer_of_analysis_ns(analysis);
    size_t shown_groups =
        print_groups(out, analysis, options, summary_rows + (offer_ns > 0 ? offer_rows : 0));
    if (options->lists_all)
        print_every_verdict(out, analysis);
    print_left_out(out, &analysis->left_out);
    print_summary(out, analysis, shown_groups);
    print_run_offer(out, "", analysis, offer_ns);
}
