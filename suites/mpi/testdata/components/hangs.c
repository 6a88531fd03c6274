/* Waits for ever for a device node. */
#include <unistd.h>

#include "component.h"

bool volunteers(void)
{
    while (!has_uverbs0())
        sleep(1);
    return false;
}
