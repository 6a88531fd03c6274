/* Takes any verbs device for a ConnectX, as MXM did. */
#include "component.h"

bool volunteers(void) { return has_uverbs0(); }
