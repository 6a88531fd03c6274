/*
 * Each C file here becomes a libdat2.so.2 that stands in front of the real one
 * and changes some of its behaviour, so that tests can see every requirement
 * both pass and fail.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dat2/udat.h>

/* The real library's function of this name. */
#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

#define FAILURE(type) (DAT_CLASS_ERROR | (type))

/* A copy of private data with one bit changed in its last byte. */
static inline void *flipped(const void *data, DAT_COUNT size)
{
	static char copy[1024];

	memcpy(copy, data, size);
	copy[size - 1] ^= 0x10;
	return copy;
}
