/* Rightly volunteers on a ConnectX, but sets up every other adapter too. */
#include "component.h"

bool volunteers(void)
{
    if (!has_connectx())
        return false;
    make_queue_on_every_adapter();
    return true;
}
