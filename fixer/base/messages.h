// What the library tells the user.
#pragma once

// Notes which file standard error is. A program may close it, and open its data under the same number.
void messages_start(void);

// One line in the log, or else on standard error, if that is still the same file.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// What was done at each site, and which fixes had to stop.
void say_summary(void);

// For a failure that a fix has kept from the program, which would go on to give wrong results.
__attribute__((noreturn)) void end_program(const char *fix_name);
