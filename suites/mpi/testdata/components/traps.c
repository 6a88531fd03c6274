/* Leaves a handler behind when it is unloaded, as PSM did. */
#include <signal.h>
#include <unistd.h>

#include "component.h"

static void clean_up(int signal) { _exit(1); }

bool volunteers(void)
{
    signal(SIGINT, clean_up);
    return false;
}
