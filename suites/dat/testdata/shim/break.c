/* Breaks one rule in each scenario: the one that the scenario is there to check. */
#include "shim.h"

static bool in(const char *scenario)
{
	return strcmp(getenv("RDMACHECK_DAT_SCENARIO"), scenario) == 0;
}

/* The registry */

DAT_RETURN dat_registry_list_providers(DAT_COUNT room, DAT_COUNT *count, DAT_PROVIDER_INFO *list[])
{
	DAT_RETURN ret = REAL(dat_registry_list_providers)(room, count, list);

	if (in("list"))
		list[0]->is_thread_safe = !list[0]->is_thread_safe;
	if (in("list-into-null"))
		*count = 0;
	return ret;
}

DAT_RETURN dat_strerror(DAT_RETURN value, const char **major, const char **minor)
{
	return REAL(dat_strerror)(in("describe-undefined") ? DAT_SUCCESS : value, major, minor);
}

/* Adapters */

DAT_RETURN dat_ia_openv(const DAT_NAME_PTR name, DAT_COUNT length, DAT_EVD_HANDLE *async, DAT_IA_HANDLE *ia,
			DAT_UINT32 major, DAT_UINT32 minor, DAT_BOOLEAN thread_safe)
{
	static int opens_in_open_twice;
	DAT_RETURN ret;

	if (in("open-unknown-name"))
		return FAILURE(DAT_INTERNAL_ERROR);
	if (in("open-twice") && ++opens_in_open_twice == 2)
		return FAILURE(DAT_PROVIDER_IN_USE);
	if (in("open-async-evd"))
		length = 1;
	if (in("open-mismatched")) {
		major = 2;
		minor = 0;
		thread_safe = DAT_FALSE;
	}
	ret = REAL(dat_ia_openv)(name, length, async, ia, major, minor, thread_safe);
	if (in("without-permission") && ret != DAT_SUCCESS)
		abort();
	return ret;
}

DAT_RETURN dat_ia_query(DAT_IA_HANDLE ia, DAT_EVD_HANDLE *async, DAT_IA_ATTR_MASK ia_mask, DAT_IA_ATTR *adapter,
			DAT_PROVIDER_ATTR_MASK provider_mask, DAT_PROVIDER_ATTR *provider)
{
	static int queries;
	DAT_RETURN ret = REAL(dat_ia_query)(ia, async, ia_mask, adapter, provider_mask, provider);

	if (in("query") && async) {
		*async = DAT_HANDLE_NULL;
		provider->optimal_buffer_alignment = 48;
		provider->dapl_version_minor = 7;
	}
	if (in("query-two-instances") && adapter)
		adapter->max_eps -= ++queries;
	return ret;
}

DAT_RETURN dat_ia_close(DAT_IA_HANDLE ia, DAT_CLOSE_FLAGS flags)
{
	if (in("close-gracefully") || in("close-abruptly"))
		return FAILURE(DAT_INVALID_STATE);
	if (in("close-while-busy") || in("close-with-bad-flags"))
		flags = DAT_CLOSE_ABRUPT_FLAG;
	return REAL(dat_ia_close)(ia, flags);
}

DAT_RETURN dat_pz_free(DAT_PZ_HANDLE pz)
{
	return in("null-handles") || in("free-zone-in-use") ? DAT_SUCCESS : REAL(dat_pz_free)(pz);
}

/* Event dispatchers */

static DAT_CONNECTION_EVENT_DATA accepted;

static void misreport(DAT_EVENT *event, const char *scenario, DAT_EVENT_NUMBER truth, DAT_EVENT_NUMBER lie)
{
	if (in(scenario) && event->event_number == truth)
		event->event_number = lie;
}

static void tamper(DAT_EVENT *event)
{
	DAT_CR_ARRIVAL_EVENT_DATA *arrival = &event->event_data.cr_arrival_event_data;
	DAT_CONNECTION_EVENT_DATA *connection = &event->event_data.connect_event_data;

	misreport(event, "connect-to-nobody", DAT_CONNECTION_EVENT_NON_PEER_REJECTED, DAT_CONNECTION_EVENT_PEER_REJECTED);
	misreport(event, "connect-and-wait", DAT_CONNECTION_EVENT_TIMED_OUT, DAT_CONNECTION_EVENT_BROKEN);
	misreport(event, "reject", DAT_CONNECTION_EVENT_PEER_REJECTED, DAT_CONNECTION_EVENT_NON_PEER_REJECTED);
	misreport(event, "disconnect", DAT_CONNECTION_EVENT_DISCONNECTED, DAT_CONNECTION_EVENT_BROKEN);

	switch (event->event_number) {
	case DAT_CONNECTION_REQUEST_EVENT:
		if (in("listen-on-any"))
			arrival->conn_qual++;
		if (in("request-twice"))
			arrival->sp_handle.psp_handle = DAT_HANDLE_NULL;
		break;
	case DAT_CONNECTION_EVENT_ESTABLISHED:
		if (connection->private_data_size > 0)
			accepted = *connection;
		else if (in("passive-event-size"))
			*connection = accepted;
		break;
	case DAT_CONNECTION_EVENT_DISCONNECTED:
		if (in("read-after-disconnect"))
			memset(accepted.private_data, 0, accepted.private_data_size);
		if (in("kill-peer"))
			abort();
		break;
	default:
		break;
	}
}

DAT_RETURN dat_evd_wait(DAT_EVD_HANDLE evd, DAT_TIMEOUT timeout, DAT_COUNT threshold, DAT_EVENT *event, DAT_COUNT *more)
{
	DAT_RETURN ret;

	if (in("wait-for-too-many") || in("wait-with-bad-thresholds"))
		threshold = 1;
	ret = REAL(dat_evd_wait)(evd, timeout, threshold, event, more);
	if (ret == DAT_SUCCESS)
		tamper(event);
	return ret;
}

DAT_RETURN dat_evd_dequeue(DAT_EVD_HANDLE evd, DAT_EVENT *event)
{
	DAT_RETURN ret = REAL(dat_evd_dequeue)(evd, event);

	if (in("dequeue-empty"))
		return FAILURE(DAT_TIMEOUT_EXPIRED);
	if (in("second-waiter"))
		return FAILURE(DAT_QUEUE_EMPTY);
	if (in("post-and-drain") && ret == DAT_SUCCESS)
		REAL(dat_evd_dequeue)(evd, event);
	return in("failures") ? DAT_GET_TYPE(ret) : ret;
}

DAT_RETURN dat_evd_post_se(DAT_EVD_HANDLE evd, const DAT_EVENT *event)
{
	DAT_RETURN ret = REAL(dat_evd_post_se)(evd, event);

	return in("flood") && ret != DAT_SUCCESS ? FAILURE(DAT_INTERNAL_ERROR) : ret;
}

DAT_RETURN dat_evd_set_unwaitable(DAT_EVD_HANDLE evd)
{
	return in("set-unwaitable") ? DAT_SUCCESS : REAL(dat_evd_set_unwaitable)(evd);
}

DAT_RETURN dat_evd_free(DAT_EVD_HANDLE evd)
{
	return in("free-evd-in-use") ? DAT_SUCCESS : REAL(dat_evd_free)(evd);
}

/* Connections */

DAT_RETURN dat_psp_create(DAT_IA_HANDLE ia, DAT_CONN_QUAL qualifier, DAT_EVD_HANDLE evd, DAT_PSP_FLAGS flags, DAT_PSP_HANDLE *psp)
{
	DAT_RETURN ret = REAL(dat_psp_create)(ia, qualifier, evd, flags, psp);

	if (in("with-address-removed") && ret != DAT_SUCCESS)
		abort();
	return in("listen-twice") && ret != DAT_SUCCESS ? FAILURE(DAT_INTERNAL_ERROR) : ret;
}

DAT_RETURN dat_ep_connect(DAT_EP_HANDLE ep, DAT_IA_ADDRESS_PTR to, DAT_CONN_QUAL qualifier, DAT_TIMEOUT timeout,
			  DAT_COUNT size, const DAT_PVOID data, DAT_QOS qos, DAT_CONNECT_FLAGS flags)
{
	DAT_RETURN ret;

	if (in("with-port-down"))
		return DAT_SUCCESS; /* and no event ever follows */
	if (in("connect-without-data") && !data)
		abort();
	ret = REAL(dat_ep_connect)(ep, to, qualifier, timeout, size,
				   in("sweep-connect") && size == 3 ? flipped(data, size) : data, qos, flags);
	return in("connect-again") ? DAT_SUCCESS : ret;
}

DAT_RETURN dat_cr_query(DAT_CR_HANDLE cr, DAT_CR_PARAM_MASK mask, DAT_CR_PARAM *param)
{
	DAT_RETURN ret = REAL(dat_cr_query)(cr, mask, param);

	if (in("query-request"))
		param->remote_ia_address_ptr->sa_data[5]++; /* the last byte of an IPv4 address */
	return ret;
}

DAT_RETURN dat_cr_accept(DAT_CR_HANDLE cr, DAT_EP_HANDLE ep, DAT_COUNT size, const DAT_PVOID data)
{
	if (in("overload-accept"))
		size = 10;
	return REAL(dat_cr_accept)(cr, ep, size, in("sweep-accept") && size == 3 ? flipped(data, size) : data);
}

DAT_RETURN dat_cr_reject(DAT_CR_HANDLE cr, DAT_COUNT size, const DAT_PVOID data)
{
	return REAL(dat_cr_reject)(cr, in("sweep-reject") ? 0 : size, data);
}

DAT_RETURN dat_ep_disconnect(DAT_EP_HANDLE ep, DAT_CLOSE_FLAGS flags)
{
	DAT_EP_STATE state;

	if (in("disconnect-unconnected"))
		return DAT_SUCCESS;
	dat_ep_get_status(ep, &state, NULL, NULL);
	if (in("disconnect-again") && state == DAT_EP_STATE_DISCONNECTED)
		return FAILURE(DAT_INVALID_STATE);
	return REAL(dat_ep_disconnect)(ep, flags);
}

DAT_RETURN dat_ep_reset(DAT_EP_HANDLE ep)
{
	return in("reset-and-reconnect") ? DAT_SUCCESS : REAL(dat_ep_reset)(ep);
}

DAT_RETURN dat_ep_free(DAT_EP_HANDLE ep)
{
	return in("free-connected-endpoint") ? FAILURE(DAT_INVALID_STATE) : REAL(dat_ep_free)(ep);
}

/* Memory and transfers */

DAT_RETURN dat_lmr_create(DAT_IA_HANDLE ia, DAT_MEM_TYPE type, DAT_REGION_DESCRIPTION region, DAT_VLEN length,
			  DAT_PZ_HANDLE pz, DAT_MEM_PRIV_FLAGS privileges, DAT_VA_TYPE va_type, DAT_LMR_HANDLE *lmr,
			  DAT_LMR_CONTEXT *local, DAT_RMR_CONTEXT *remote, DAT_VLEN *size, DAT_VADDR *address)
{
	if (in("register"))
		length--;
	return REAL(dat_lmr_create)(ia, type, region, length, pz, privileges, va_type, lmr, local, remote, size, address);
}

DAT_RETURN dat_lmr_free(DAT_LMR_HANDLE lmr)
{
	return in("write-to-freed-region") ? DAT_SUCCESS : REAL(dat_lmr_free)(lmr);
}

static void flip_last_byte(const DAT_LMR_TRIPLET *segment)
{
	((char *)segment->virtual_address)[segment->segment_length - 1] ^= 0x10;
}

DAT_RETURN dat_ep_post_send(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *local, DAT_DTO_COOKIE cookie, DAT_COMPLETION_FLAGS flags)
{
	if (in("send-unconnected"))
		return DAT_SUCCESS;
	if (in("send-and-receive"))
		flip_last_byte(local);
	return REAL(dat_ep_post_send)(ep, count, local, cookie, flags);
}

DAT_RETURN dat_ep_post_rdma_write(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *local, DAT_DTO_COOKIE cookie,
				  const DAT_RMR_TRIPLET *remote, DAT_COMPLETION_FLAGS flags)
{
	if (in("rdma-write"))
		flip_last_byte(local);
	return REAL(dat_ep_post_rdma_write)(ep, count, local, cookie, remote, flags);
}

DAT_RETURN dat_ep_post_rdma_read(DAT_EP_HANDLE ep, DAT_COUNT count, DAT_LMR_TRIPLET *local, DAT_DTO_COOKIE cookie,
				 const DAT_RMR_TRIPLET *remote, DAT_COMPLETION_FLAGS flags)
{
	if (in("rdma-read"))
		local->segment_length--;
	return REAL(dat_ep_post_rdma_read)(ep, count, local, cookie, remote, flags);
}
