// Prints the HTML report of a program in which every name tries to be markup. safety_cases.mjs expects them.
// Usage: hostile_page MOST_ITEMS
#include "report/html/html_report.h"
#include "scratch.h"
#include "trace.h"

#define MARKUP "</script><!--<script><img src=x onerror=\"alert('&amp;')\">"

enum {
    ROUNDS = 8,
    LAUNCH_LINE = 4,
    WAIT_LINE = 5,
    LAST_LINE = 7,
};

static const char file[] = "<b>&'.cu";
static const char program[] = "__global__ void step() {}\n"
                              "int main() {\n"
                              "    for (int i = 0; i < 8; i++) {\n"
                              "        step<<<1, 1>>>(); // " MARKUP " caf\xe9\n"
                              "        cudaDeviceSynchronize();\n"
                              "    }\n"
                              "    cudaDeviceSynchronize();\n"
                              "}\n";

static struct analysis *run_program(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        at_lines(file, (const uint32_t[]){LAUNCH_LINE, 0});
        launch(LEGACY, 0, 0);
        array_last(&trace.recording.works)->name = intern_name(&trace.interner, "step<A<'&'>>(" MARKUP ")");
        at_lines(file, (const uint32_t[]){WAIT_LINE, 0});
        wait_for_device();
        host_works(MILLISECOND);
    }
    at_lines(file, (const uint32_t[]){LAST_LINE, 0});
    wait_for_device();
    trace.recording.names.items[intern_name(&trace.interner, "_start")] = "operator<<(A &, " MARKUP ")";
    trace.recording.runs.items[0].command = "./app " MARKUP " \xff\xfe";
    array_push(&trace.recording.devices, (struct device){"GPU " MARKUP, .multiprocessors = 1});
    array_push(&trace.recording.messages, "message " MARKUP " `<i>` \xe2\x80\xae\xe2\x80\xac\xc2\x9b\033");
    return trace_analyze();
}

int main(int count, char **arguments)
{
    struct group_patches patches;
    if (count != 2 || scratch_enter(NULL) != 0)
        return 2;
    scratch_write(file, program);
    trace_begin(NULL);
    struct analysis *analysis = run_program();
    group_patches_make(&patches, analysis, &(struct plan_request){".", .settings = {OWN_HEADERS}});
    struct overview overview = overview_make(analysis);
    struct report_options options = {
        .overview = &overview, .recording_option = " -i " MARKUP, .patches = &patches};
    report_analysis_html_within(stdout, analysis, &options, strtoul(arguments[1], NULL, 10));
    group_patches_free(&patches);
    trace_end(NULL);
    return scratch_leave(NULL);
}
