// Judges what a launch exposes, and hands it to a graph if it is one of a steady run.
#pragma once

#include "fixer/base/call.h"

call_handler handle_launch;
call_handler handle_cooperative_launch;
call_handler handle_configured_launch;
