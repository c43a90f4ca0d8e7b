// The collector times its handler of a guard's fault, but not the kernel's way into it and out again.
#pragma once

// What that way takes. Negative if it cannot be measured.
long long calibrate_fault_picoseconds(void);
