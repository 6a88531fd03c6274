/* Gives a provider the fault that its entry is named after. */
#include "shim.h"

static char opened_name[DAT_NAME_MAX_LENGTH];

static bool is(const char *name)
{
	return strcmp(opened_name, name) == 0;
}

DAT_RETURN dat_ia_openv(const DAT_NAME_PTR name, DAT_COUNT length, DAT_EVD_HANDLE *async, DAT_IA_HANDLE *ia,
			DAT_UINT32 major, DAT_UINT32 minor, DAT_BOOLEAN thread_safe)
{
	strcpy(opened_name, name);
	if (is("crashes"))
		*(volatile int *)NULL = 0;
	return REAL(dat_ia_openv)(name, length, async, ia, major, minor, thread_safe);
}

DAT_RETURN dat_ia_query(DAT_IA_HANDLE ia, DAT_EVD_HANDLE *async, DAT_IA_ATTR_MASK ia_mask, DAT_IA_ATTR *adapter,
			DAT_PROVIDER_ATTR_MASK provider_mask, DAT_PROVIDER_ATTR *provider)
{
	DAT_RETURN ret = REAL(dat_ia_query)(ia, async, ia_mask, adapter, provider_mask, provider);

	if (provider && is("advertises-48")) /* as cma did in 2008 */
		provider->max_private_data_size = 48;
	if (provider && is("overstates"))
		provider->max_private_data_size = 64;
	return ret;
}

DAT_RETURN dat_pz_create(DAT_IA_HANDLE ia, DAT_PZ_HANDLE *pz)
{
	return is("has-no-zones") ? FAILURE(DAT_INSUFFICIENT_RESOURCES) : REAL(dat_pz_create)(ia, pz);
}

DAT_RETURN dat_ep_connect(DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR to, DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout,
			  DAT_COUNT size, const DAT_PVOID data, DAT_QOS qos, DAT_CONNECT_FLAGS flags)
{
	while (is("hangs"))
		pause();
	return REAL(dat_ep_connect)(ep, to, qualifier, timeout, size,
				    is("flips-a-byte") && size == 7 ? flipped(data, size) : data, qos, flags);
}
