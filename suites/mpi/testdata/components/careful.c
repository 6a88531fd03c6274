/* The mended twin of greedy.c: it asks the adapter what it is. */
#include "component.h"

bool volunteers(void) { return has_uverbs0() && has_connectx(); }
