/* Waits for a device node before it declines, as libpsm2 did. */
#include <unistd.h>

#include "component.h"

bool volunteers(void)
{
    for (int tries = 0; tries < 5 && !has_uverbs0(); tries++)
        sleep(1);
    return false;
}
