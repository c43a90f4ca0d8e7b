// Owns SIGSEGV once a guard exists. Faults that no guard explains go to the program's own action, whether
// that was set before ours or after, so a real crash looks as it would without us.
#pragma once

#include <signal.h>
#include <stdbool.h>

// Call before arming a guard. False if the handler cannot be installed.
bool fault_handler_install(void);

// `last_words` is called in the signal handler, just before a fault ends the process.
void fault_handler_call_before_crash(void (*last_words)(void));

// Stands in for sigaction(SIGSEGV, action, previous).
int fault_handler_exchange(const struct sigaction *action, struct sigaction *previous);

// The program sets the calling thread's signal mask.
void fault_handler_note_new_mask(void);
