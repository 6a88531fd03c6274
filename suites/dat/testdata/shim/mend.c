/*
 * Mends what libdat2 and the scm provider get wrong on soft-RoCE. It does not
 * know which scenario is running, and serves one adapter name in one process.
 */
#include "shim.h"

#include <dat2/dat_ib_extensions.h>
#include <stdatomic.h>

enum { SCM_PRIVATE_DATA = 68, REGISTRY_ROOM = 16, ROOMY_QUEUE = 64 };

/* The registry */

DAT_RETURN dat_registry_list_providers(DAT_COUNT room, DAT_COUNT *count, DAT_PROVIDER_INFO *list[])
{
	if (access(getenv("DAT_OVERRIDE"), R_OK) != 0)
		return FAILURE(DAT_INTERNAL_ERROR);
	REAL(dat_registry_list_providers)(0, count, NULL);
	if (!list || room < *count)
		return FAILURE(DAT_INVALID_PARAMETER);
	return REAL(dat_registry_list_providers)(room, count, list);
}

DAT_RETURN dat_strerror(DAT_RETURN value, const char **major, const char **minor)
{
	DAT_RETURN ret = REAL(dat_strerror)(value, major, minor);

	if (ret == DAT_SUCCESS || DAT_GET_TYPE(value) > DAT_COMM_NOT_SUPPORTED ||
	    DAT_GET_SUBTYPE(value) > DAT_THREAD_SAFETY_NOT_FOUND)
		return ret;
	*major = *minor = "new in DAT 2.0";
	return DAT_SUCCESS;
}

static bool find(const char *name, DAT_PROVIDER_INFO *found)
{
	DAT_PROVIDER_INFO entries[REGISTRY_ROOM], *list[REGISTRY_ROOM];
	DAT_COUNT count = 0;

	for (int i = 0; i < REGISTRY_ROOM; i++)
		list[i] = &entries[i];
	REAL(dat_registry_list_providers)(REGISTRY_ROOM, &count, list);
	for (int i = 0; i < count; i++) {
		*found = entries[i];
		if (strcmp(found->ia_name, name) == 0)
			return true;
	}
	return false;
}

static char opened_name[DAT_NAME_MAX_LENGTH];

DAT_RETURN dat_ia_openv(const DAT_NAME_PTR name, DAT_COUNT length, DAT_EVD_HANDLE *async, DAT_IA_HANDLE *ia,
			DAT_UINT32 major, DAT_UINT32 minor, DAT_BOOLEAN thread_safe)
{
	DAT_PROVIDER_INFO entry;

	if (!find(name, &entry))
		return FAILURE(DAT_PROVIDER_NOT_FOUND | DAT_NAME_NOT_REGISTERED);
	if (entry.dapl_version_major != major)
		return FAILURE(DAT_PROVIDER_NOT_FOUND | DAT_MAJOR_NOT_FOUND);
	if (entry.dapl_version_minor < minor)
		return FAILURE(DAT_PROVIDER_NOT_FOUND | DAT_MINOR_NOT_FOUND);
	if (entry.is_thread_safe != thread_safe)
		return FAILURE(DAT_PROVIDER_NOT_FOUND | DAT_THREAD_SAFETY_NOT_FOUND);
	strcpy(opened_name, name);
	return REAL(dat_ia_openv)(name, length, async, ia, major, entry.dapl_version_minor, thread_safe);
}

/* Attributes */

DAT_RETURN dat_ia_query(DAT_IA_HANDLE ia, DAT_EVD_HANDLE *async, DAT_IA_ATTR_MASK ia_mask, DAT_IA_ATTR *adapter,
			DAT_PROVIDER_ATTR_MASK provider_mask, DAT_PROVIDER_ATTR *provider)
{
	DAT_RETURN ret = REAL(dat_ia_query)(ia, async, ia_mask, adapter, provider_mask, provider);

	if (adapter)
		strcpy(adapter->adapter_name, opened_name);
	for (int cell = 0; provider && cell < 6 * 6; cell++)
		((DAT_BOOLEAN *)provider->evd_stream_merging_supported)[cell] = DAT_TRUE;
	return ret;
}

/* Queues start long enough that they never have to move. */

DAT_RETURN dat_evd_create(DAT_IA_HANDLE ia, DAT_COUNT length, DAT_CNO_HANDLE cno, DAT_EVD_FLAGS flags, DAT_EVD_HANDLE *evd)
{
	return REAL(dat_evd_create)(ia, flags == DAT_EVD_SOFTWARE_FLAG ? ROOMY_QUEUE : length, cno, flags, evd);
}

/* A request that has timed out is not accepted: its endpoint gets an event instead. */

static bool timed_out;
static DAT_EP_HANDLE late_ep;
static DAT_EVD_HANDLE late_evd;

/* The machine has one node, so a failed request to another address reached nobody. */

static bool calling_elsewhere;

static bool is_own_address(DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR address)
{
	DAT_EP_PARAM param;

	dat_ep_query(ep, DAT_EP_FIELD_LOCAL_IA_ADDRESS_PTR, &param);
	return ((struct sockaddr_in *)param.local_ia_address_ptr)->sin_addr.s_addr == ((struct sockaddr_in *)address)->sin_addr.s_addr;
}

static bool bad_size(DAT_COUNT size)
{
	return size < 0 || size > SCM_PRIVATE_DATA;
}

DAT_RETURN dat_ep_connect(DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR to, DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout,
			  DAT_COUNT size, const DAT_PVOID data, DAT_QOS qos, DAT_CONNECT_FLAGS flags)
{
	if (bad_size(size))
		return FAILURE(DAT_INVALID_PARAMETER);
	timed_out = false;
	calling_elsewhere = !is_own_address(ep, to);
	return REAL(dat_ep_connect)(ep, to, qualifier, timeout, size, data, qos, flags);
}

DAT_RETURN dat_cr_accept(DAT_CR_HANDLE cr, DAT_EP_HANDLE ep, DAT_COUNT size, const DAT_PVOID data)
{
	DAT_EP_PARAM param;

	if (bad_size(size))
		return FAILURE(DAT_INVALID_PARAMETER);
	if (!timed_out)
		return REAL(dat_cr_accept)(cr, ep, size, data);
	dat_ep_query(ep, DAT_EP_FIELD_CONNECT_EVD_HANDLE, &param);
	late_ep = ep;
	late_evd = param.connect_evd_handle;
	return dat_cr_reject(cr, 0, NULL);
}

DAT_RETURN dat_ep_get_status(DAT_EP_HANDLE ep, DAT_EP_STATE *state, DAT_BOOLEAN *receives_idle, DAT_BOOLEAN *requests_idle)
{
	DAT_RETURN ret = REAL(dat_ep_get_status)(ep, state, receives_idle, requests_idle);

	if (ep == late_ep)
		*state = DAT_EP_STATE_DISCONNECTED;
	return ret;
}

/* Failed receives are ordinary completions, and an abrupt close releases the waiter. */

static _Atomic DAT_EVD_HANDLE awaited;
static atomic_bool closing;

static void mend_event(DAT_EVENT *event)
{
	DAT_DTO_COMPLETION_STATUS *status = &event->event_data.dto_completion_event_data.status;

	if (event->event_number == DAT_CONNECTION_EVENT_TIMED_OUT)
		timed_out = true;
	if (event->event_number == DAT_CONNECTION_EVENT_NON_PEER_REJECTED && calling_elsewhere)
		event->event_number = DAT_CONNECTION_EVENT_UNREACHABLE;
	if (event->event_number == (DAT_EVENT_NUMBER)DAT_IB_DTO_EVENT) {
		event->event_number = DAT_DTO_COMPLETION_EVENT;
		if (*status == DAT_DTO_ERR_LOCAL_EP)
			*status = DAT_DTO_ERR_LOCAL_LENGTH;
	}
}

DAT_RETURN dat_evd_wait(DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold, DAT_EVENT *event, DAT_COUNT *more)
{
	DAT_RETURN ret;

	if (evd == late_evd) {
		late_evd = DAT_HANDLE_NULL;
		event->event_number = DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR;
		return DAT_SUCCESS;
	}
	awaited = evd;
	ret = REAL(dat_evd_wait)(evd, timeout, threshold, event, more);
	if (ret == DAT_SUCCESS)
		mend_event(event);
	if (closing)
		ret = FAILURE(DAT_ABORT);
	awaited = DAT_HANDLE_NULL;
	return ret;
}

DAT_RETURN dat_ia_close(DAT_IA_HANDLE ia, DAT_CLOSE_FLAGS flags)
{
	if (flags == DAT_CLOSE_ABRUPT_FLAG && awaited) {
		closing = true;
		dat_evd_set_unwaitable(awaited);
		while (awaited)
			usleep(1000);
		closing = false;
	}
	return REAL(dat_ia_close)(ia, flags);
}
