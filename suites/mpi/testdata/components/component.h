/* Open MPI components for rdmacheck's tests. Each is mtl.c and one other file,
 * built with -DNAME=<that file's name>. */
#include <stdbool.h>

/* Each component defines this: whether it volunteers for the job. */
bool volunteers(void);

/* These come from mtl.c. */
bool has_uverbs0(void);
bool has_connectx(void);
void make_queue_on_every_adapter(void);
