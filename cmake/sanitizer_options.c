// Goes into each executable of a build with AddressSanitizer.
#include <sanitizer/asan_interface.h>

// Up to GCC 13, the sanitizer guesses the size of a loaded library's thread-local storage from its address.
// For libclang's it sometimes guesses wrong, and then its search for leaks crashes.
const char *__asan_default_options(void)
{
    return "intercept_tls_get_addr=0";
}
