#include "collector/guard/protection.h"

#include <sys/mman.h>

#include "inject/next_symbol.h"

static int closed_key = -1;

void protection_init(bool may_use_keys)
{
#if defined(__x86_64__)
    // Only here do all threads, and all signal handlers, start without the rights to a new key.
    closed_key = may_use_keys ? pkey_alloc(0, PKEY_DISABLE_ACCESS) : -1;
#else
    (void)may_use_keys;
#endif
}

bool protection_has_keys(void)
{
    return closed_key >= 0;
}

bool protection_is_our_key(int key)
{
    return protection_has_keys() && key == closed_key;
}

bool protection_set(uintptr_t start, uintptr_t end, enum protection protection)
{
    int rights = protection == PROTECTION_READ_ONLY ? PROT_READ : PROT_READ | PROT_WRITE;
    bool closing = protection == PROTECTION_CLOSED;
    if (protection_has_keys())
        return pkey_mprotect((void *)start, end - start, rights, closing ? closed_key : 0) == 0;
    return NEXT(mprotect)((void *)start, end - start, closing ? PROT_NONE : rights) == 0;
}

void protection_let_pass(bool passing)
{
    if (protection_has_keys())
        pkey_set(closed_key, passing ? 0 : PKEY_DISABLE_ACCESS);
}
