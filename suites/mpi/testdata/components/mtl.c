/* A matching transport layer for ConnectX adapters. It takes messages and
 * waits for the adapter, which on a simulated machine never sends them. */
#include "ompi_config.h"
#include "ompi/mca/mtl/mtl.h"
#include "opal/util/output.h"

#include <infiniband/verbs.h>
#include <unistd.h>

#include "component.h"

#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)
#define JOIN(name) mca_mtl_##name##_component
#define SYMBOL(name) JOIN(name)

enum { MELLANOX = 0x02c9, CONNECTX_3 = 4099, CONNECTX_7 = 4129 };

bool has_uverbs0(void) { return access("/dev/infiniband/uverbs0", F_OK) == 0; }

static int count_adapters(bool (*matches)(struct ibv_context *))
{
    int count = 0;
    struct ibv_device **devices = ibv_get_device_list(NULL);
    for (int i = 0; devices && devices[i]; i++) {
        struct ibv_context *context = ibv_open_device(devices[i]);
        if (context) {
            count += matches(context);
            ibv_close_device(context);
        }
    }
    if (devices)
        ibv_free_device_list(devices);
    return count;
}

static bool is_connectx(struct ibv_context *context)
{
    struct ibv_device_attr device;
    return ibv_query_device(context, &device) == 0 && device.vendor_id == MELLANOX &&
           device.vendor_part_id >= CONNECTX_3 && device.vendor_part_id <= CONNECTX_7;
}

bool has_connectx(void) { return count_adapters(is_connectx) > 0; }

static bool make_queue(struct ibv_context *context)
{
    struct ibv_pd *pd = ibv_alloc_pd(context);
    struct ibv_cq *cq = ibv_create_cq(context, 16, NULL, NULL, 0);
    struct ibv_qp_init_attr wanted = {
        .send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC,
        .cap = {.max_send_wr = 4, .max_recv_wr = 4, .max_send_sge = 1, .max_recv_sge = 1},
    };
    return pd && cq && ibv_create_qp(pd, &wanted);
}

void make_queue_on_every_adapter(void) { count_adapters(make_queue); }

/* By now the component has been selected, and it is too late to decline. */
static int add_procs(mca_mtl_base_module_t *mtl, size_t count, struct ompi_proc_t **procs)
{
    if (has_connectx())
        return OMPI_SUCCESS;
    opal_output(0, "cannot create an endpoint: this is no ConnectX");
    return OMPI_ERROR;
}

static int del_procs(mca_mtl_base_module_t *mtl, size_t count, struct ompi_proc_t **procs) { return OMPI_SUCCESS; }

static int finalize(mca_mtl_base_module_t *mtl) { return OMPI_SUCCESS; }

static int change_comm(mca_mtl_base_module_t *mtl, struct ompi_communicator_t *comm) { return OMPI_SUCCESS; }

static int isend(mca_mtl_base_module_t *mtl, struct ompi_communicator_t *comm, int peer, int tag,
                 struct opal_convertor_t *data, mca_pml_base_send_mode_t mode, bool blocking, mca_mtl_request_t *request)
{
    return OMPI_SUCCESS;
}

static int irecv(mca_mtl_base_module_t *mtl, struct ompi_communicator_t *comm, int peer, int tag,
                 struct opal_convertor_t *data, mca_mtl_request_t *request)
{
    return OMPI_SUCCESS;
}

static mca_mtl_base_module_t module = {
    .mtl_max_contextid = 8191,
    .mtl_max_tag = 1 << 30,
    .mtl_request_size = sizeof(mca_mtl_request_t),
    .mtl_add_procs = add_procs,
    .mtl_del_procs = del_procs,
    .mtl_finalize = finalize,
    .mtl_isend = isend,
    .mtl_irecv = irecv,
    .mtl_add_comm = change_comm,
    .mtl_del_comm = change_comm,
};

static int open_component(void) { return volunteers() ? OMPI_SUCCESS : OPAL_ERR_NOT_AVAILABLE; }

static int query(mca_base_module_t **offered, int *priority)
{
    *offered = (mca_base_module_t *) &module;
    *priority = 100;
    return OMPI_SUCCESS;
}

static mca_mtl_base_module_t *init(bool progress_threads, bool mpi_threads) { return &module; }

mca_mtl_base_component_2_0_0_t SYMBOL(NAME) = {
    .mtl_version = {
        MCA_MTL_BASE_VERSION_2_0_0,
        .mca_component_name = TEXT(NAME),
        MCA_BASE_MAKE_VERSION(component, OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, OMPI_RELEASE_VERSION),
        .mca_open_component = open_component,
        .mca_query_component = query,
    },
    .mtl_init = init,
};
