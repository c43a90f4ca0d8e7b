// What `verify` and the delay library, which it injects into the program, tell each other.
#pragma once

// With seed 0 every stream is delayed. Streams are numbered as they are first used, and seeds 1 + 2b and 2 +
// 2b delay those whose number has bit b clear, and set. So of any two streams, each gets to overtake the
// other.
#define DELAY_SEED_VARIABLE "CUADVISE_DELAY_SEED"

// A file to which the library appends lines.
#define DELAY_REPORT_VARIABLE "CUADVISE_DELAY_REPORT"
#define DELAY_LINE_DELAY "delay"
#define DELAY_LINE_STREAM "stream"
#define DELAY_LINE_PROBLEM "problem: " // and a message for the user
