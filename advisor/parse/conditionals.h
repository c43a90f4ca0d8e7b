// Whether the parse took the side of each `#if` that the build took. Debug info does not say which macros
// were given with -D, but its line table says which lines became code.
#pragma once

#include "advisor/parse/directives.h"

// An `#if` up to its `#endif`, of which that is not known.
struct open_group {
    const struct source *source;
    uint32_t start;
    uint32_t end;
    bool is_wrong;          // the build took another side
    bool is_only_on_device; // the host's code is settled
    bool has_other_side;    // the parse left something out
};

// How far the build's macro of some name may differ from the parse's.
enum macro_doubt {
    MACRO_IS_SURE,
    MACRO_MAY_HAVE_OTHER_VALUE,
    MACRO_MAY_NOT_BE_EMPTY,
    MACRO_MAY_DO_ANYTHING,
};

// A side of an open group, and the flag that would make the parse take it, or leave it.
struct alternative {
    const struct source *source;
    uint32_t start;
    uint32_t end;
    bool is_taken;
    const char *flag;
};

// The strings last as long as the parse.
struct conditionals {
    directive_array directives;
    ARRAY(struct open_group) groups;
    struct map macro_doubts;    // by the hash of the name
    string_array missing_flags; // -D and -U flags that would mend the wrong groups
    string_array likely_flags;  // that would leave out statements of which the line table has nothing
    string_array confirmed;     // the unit's guesses that the line table bears out
    ARRAY(struct alternative) alternatives;
};

void conditionals_judge(struct conditionals *conditionals, struct parse *parse,
                        const struct recording *recording);
void conditionals_free(struct conditionals *conditionals);
