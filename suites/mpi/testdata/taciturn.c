/* An MPI with MPICH's ABI, a world of one and no log. BANNER is what it calls itself. */
#include <string.h>

static void *posted;

int MPI_Get_library_version(char *text, int *length)
{
    *length = strlen(strcpy(text, BANNER));
    return 0;
}

int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Finalize(void) { return 0; }
int MPI_Barrier(int comm) { return 0; }

int MPI_Comm_size(int comm, int *size)
{
    *size = 1;
    return 0;
}

int MPI_Comm_rank(int comm, int *rank)
{
    *rank = 0;
    return 0;
}

int MPI_Irecv(void *buffer, int count, int type, int source, int tag, int comm, int *request)
{
    posted = buffer;
    return 0;
}

int MPI_Isend(const void *buffer, int count, int type, int target, int tag, int comm, int *request)
{
    memcpy(posted, buffer, count);
    return 0;
}

int MPI_Test(int *request, int *done, void *status)
{
    *done = 1;
    return 0;
}
