#include "support/units.h"

#include <stdio.h>

// Two or three significant digits: no figure here is more exact.
static const char *write_scaled(struct quantity *room, double value, double step, const char *const units[4])
{
    int unit = 0;
    while (unit < 3 && (value >= step - 0.5 || value <= 0.5 - step)) {
        value /= step;
        unit++;
    }
    snprintf(room->text, sizeof room->text, "%.*f %s", unit > 0 && value < 9.95 && value > -9.95, value,
             units[unit]);
    return room->text;
}

const char *write_duration(struct quantity *room, int64_t ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return write_scaled(room, (double)ns, 1000, units);
}

const char *write_size(struct quantity *room, uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    return write_scaled(room, (double)bytes, 1024, units);
}

const char *write_percentage(struct quantity *room, int64_t part, int64_t whole)
{
    double percent = 100.0 * (double)part / (double)whole;
    snprintf(room->text, sizeof room->text, "%.*f%%", percent < 9.5, percent);
    return room->text;
}
