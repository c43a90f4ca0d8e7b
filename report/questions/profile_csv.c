// The layout is that of Dyninst's cuda_sync_analyzer, so that its scripts can read it.
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "report/questions/profile_report.h"
#include "support/characters.h"
#include "support/path.h"

// Those scripts split at '=', and take a row that starts with '%' for the header. A spreadsheet takes a cell
// that starts with a sign for a formula.
static void print_field(FILE *out, const char *key, const char *text)
{
    bool is_quoted = strpbrk(text, ",\"") != NULL;
    bool needs_mark = key[0] == '\0' && !isalnum((unsigned char)text[0]) && text[0] != '_';
    fprintf(out, "%s%s%s", is_quoted ? "\"" : "", key, needs_mark ? "'" : "");
    while (*text) {
        struct character character = character_at(text);
        if (*text == '"')
            fputc('"', out);
        if (*text == '=' || character_is_control(character))
            fputc('_', out);
        else
            fwrite(text, 1, character.length, out);
        text += character.length;
    }
    fputs(is_quoted ? "\"," : ",", out);
}

static void print_run(FILE *out, const struct recording *recording)
{
    const struct run *run = &recording->runs.items[0];
    const struct process *process =
        recording->processes.count > 0 ? recording->processes.items : &(struct process){""};
    time_t when = (time_t)run->unix_time;
    struct tm local;
    char date[64] = "";
    if (localtime_r(&when, &local))
        strftime(date, sizeof date, "%a %b %e %H:%M:%S %Y", &local);
    fprintf(out, "pid=%u,", process->pid);
    print_field(out, "executable=", path_name(process->executable));
    print_field(out, "hostname=", run->host);
    fprintf(out, "time=%s\n", date);
}

void report_profile_csv(FILE *out, const struct profile *profile)
{
    const struct recording *recording = profile->recording;
    struct arena arena = {0};
    print_run(out, recording);
    fputs("\n% CUDA API,TOTAL TIME (ns),SYNC TIME (ns),CALL COUNT", out);
    for (size_t i = 0; i < recording->threads.count; i++) {
        if (profile->of_thread[i].count > 0)
            fprintf(out, "\ntid=%u\n", recording->threads.items[i].tid);
        array_each (total, &profile->of_thread[i]) {
            print_field(out, "", name_at_site(&arena, recording, total->name, total->site));
            fprintf(out, "%" PRId64 ",%" PRId64 ",%" PRIu64 "\n", total->total_ns, total->waiting_ns,
                    total->calls);
        }
    }
    arena_free(&arena);
}
