// The commands that run the program in the copy: those given with --run, or the one that `record` noted.
#pragma once

#include "verifier/runs.h"

typedef ARRAY(struct run_command) command_list;

bool commands_find(struct workspace *workspace, command_list *commands, struct error *error);
