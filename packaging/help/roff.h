// Appends to the source of a manual page.
#pragma once

#include "support/text.h"

// As it stands.
void roff_plain(struct text *page, const char *text);

// What is in backquotes becomes bold.
void roff_prose(struct text *page, const char *text);

// What is typed as it stands becomes bold, and a name in capitals, which stands for a value, italic.
void roff_syntax(struct text *page, const char *text);
