/* A provider that hands the real one, REAL, other parameters than the entry's.
 *
 * cma: any netdev becomes 192.0.2.1, and any address becomes ib0.
 * scm: any adapter becomes rxe0, or INSTEAD.
 */
#include <ctype.h>
#include <dat2/udat.h>
#include <dlfcn.h>
#include <string.h>

#include <dat2/dat_registry.h> /* only after udat.h */

#ifndef INSTEAD
#define INSTEAD "rxe0 1"
#endif

static void *real(const char *function)
{
	return dlsym(dlopen(REAL, RTLD_NOW | RTLD_LOCAL), function);
}

void dat_provider_init(const DAT_PROVIDER_INFO *info, const char *params)
{
	const char *instead = isdigit(params[0]) ? "ib0 0" : "192.0.2.1 0";

	if (strncmp(params, "rxe", 3) == 0)
		instead = INSTEAD;
	((DAT_PROVIDER_INIT_FUNC)real("dat_provider_init"))(info, instead);
}

void dat_provider_fini(const DAT_PROVIDER_INFO *info)
{
	((DAT_PROVIDER_FINI_FUNC)real("dat_provider_fini"))(info);
}
