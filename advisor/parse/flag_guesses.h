// Finds flags that the build had and no command names: from the line table, from the program's other units,
// and from what mends a parse's errors. An `#if` on a macro that is only a guess stays open.
#pragma once

#include "advisor/parse/conditionals.h"

struct flag_guesses {
    struct arena *arena; // for the flags
    const struct recording *recording;
    string_array shared; // what earlier units needed
};

// Adds those to a unit that is yet to be parsed.
void flag_guesses_share(const struct flag_guesses *guesses, struct unit *unit);

// Parses again until the flags are as good as they get, and judges that parse unless libclang gave up.
void flag_guesses_settle(struct flag_guesses *guesses, struct parse *parse,
                         struct conditionals *conditionals);
