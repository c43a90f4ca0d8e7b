// The source of the manual pages.
#pragma once

#include "cli/common/command.h"
#include "support/error.h"
#include "support/text.h"

void manual_page_of_command(struct text *page, const struct command *command);

// cuadvise(1). `reference` is the Markdown with the tables of exit statuses and of the environment.
bool manual_page_of_front(struct text *page, const char *reference, struct error *error);
