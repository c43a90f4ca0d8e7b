// A thread that keeps launches from being held for long, if the program makes no further call.
#pragma once

#include <stdbool.h>

// Has `look` called every millisecond, until it has returned false for a second. False if there is no thread.
bool reminder_ensure(bool (*look)(void));
