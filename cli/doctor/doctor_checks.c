#include "cli/doctor/doctor_checks.h"

#include "report/common/terminal.h"

void doctor_say(struct doctor *doctor, enum health health, const char *subject, const char *format, ...)
{
    static const char *const labels[] = {
        [HEALTH_OK] = "ok",
        [HEALTH_WARNING] = "warning",
        [HEALTH_PROBLEM] = "problem",
    };
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(&doctor->arena, format, arguments);
    va_end(arguments);
    print_line(doctor->out, "%-8s %-12s %s", labels[health], subject, text);
    fflush(doctor->out); // the next check may take long
    if (health == HEALTH_PROBLEM)
        doctor->has_problem = true;
}
