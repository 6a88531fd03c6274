/* Crashes wherever there is no verbs device. */
#include <signal.h>

#include "component.h"

bool volunteers(void)
{
    if (!has_uverbs0())
        raise(SIGSEGV);
    return false;
}
