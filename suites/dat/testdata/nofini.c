/* A provider that is the real one at REAL_PROVIDER, but exports no dat_provider_fini. */
#include <dlfcn.h>

#include <dat2/udat.h>
#include <dat2/dat_registry.h>

void dat_provider_init(const DAT_PROVIDER_INFO *info, const char *params)
{
	DAT_PROVIDER_INIT_FUNC init = dlsym(dlopen(REAL_PROVIDER, RTLD_NOW), DAT_PROVIDER_INIT_FUNC_STR);

	init(info, params);
}
