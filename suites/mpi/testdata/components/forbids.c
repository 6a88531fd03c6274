/* Aborts at any fork though it declines, as the EFA provider did. */
#include <stdlib.h>

#include "component.h"

/* pthread_atfork would drop the handler when this file is unloaded. */
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *owner);

bool volunteers(void)
{
    __register_atfork(abort, NULL, NULL, NULL);
    return false;
}
