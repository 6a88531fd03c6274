/* Tells the user that it declines. */
#include <stdio.h>

#include "component.h"

bool volunteers(void)
{
    fputs("no adapter found; performance may suffer\n", stderr);
    return false;
}
