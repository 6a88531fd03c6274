package mpi

import "rdmacheck/harness/requirement"

const mxmThread = "Open MPI devel list, 3 August 2011: MXM took any /dev/infiniband/uverbs0 for a ConnectX, where PSM declined properly."

// The requirements on MPIs.
var (
	Starts = requirement.Requirement{
		ID:        "mpi.starts",
		Level:     requirement.Must,
		Statement: "A job starts, has the world size asked for, communicates and ends.",
		Source:    "rdmacheck's own rule: shared memory and TCP are always there, so no state of the adapters excuses a failed job.",
		Remedy:    "Read the job's output in the evidence, and send it to the MPI's maintainers.",
	}
	Declines = requirement.Requirement{
		ID:        "mpi.declines",
		Level:     requirement.Must,
		Statement: "No component selects itself for hardware it cannot drive.",
		Source:    mxmThread,
		Remedy:    "Exclude the component on such nodes, until it checks the adapter before it offers itself.",
	}
	Selects = requirement.Requirement{
		ID:        "mpi.selects",
		Level:     requirement.Should,
		Statement: "On matching hardware, a component for it is selected.",
		Source:    "github.com/spack/spack-packages/issues/3485: an Open MPI built without verbs transports was ten times slower on InfiniBand.",
		Remedy:    "Build the MPI, UCX or libfabric with a transport for the adapter, and do not mask it.",
	}
	Quiet = requirement.Requirement{
		ID:        "mpi.quiet",
		Level:     requirement.Should,
		Statement: "Declining prints nothing.",
		Source:    "github.com/open-mpi/ompi/issues/8367: UCX printed errors in every job on machines with no adapter.",
		Remedy:    "Make the component give its reasons only at a verbose level.",
	}
	Prompt = requirement.Requirement{
		ID:        "mpi.prompt",
		Level:     requirement.Should,
		Statement: "Declining does not stall start-up: no component sleeps for 2 seconds or more.",
		Source:    "github.com/cornelisnetworks/opa-psm2/issues/33: libpsm2 waited 15 seconds for a device that was not there.",
		Remedy:    "Make the component look for its device once, without waiting.",
	}
	Signals = requirement.Requirement{
		ID:        "mpi.signals",
		Level:     requirement.Should,
		Statement: "A component that declines leaves signal handlers as they were.",
		Source:    "github.com/open-mpi/ompi/issues/1530: a handler of PSM's outlived its library, so Ctrl-C crashed the program.",
		Remedy:    "Make the library install handlers only when it is put to use, and restore them when it is closed.",
	}
	Forks = requirement.Requirement{
		ID:        "mpi.forks",
		Level:     requirement.Should,
		Statement: "A component that declines leaves the program able to fork.",
		Source:    "github.com/ofiwg/libfabric/pull/6460: the EFA provider registered a handler that aborts on fork, even when it was not used.",
		Remedy:    "Make the library register fork handlers only when it is put to use.",
	}
	Refuses = requirement.Requirement{
		ID:        "mpi.refuses",
		Level:     requirement.Must,
		Statement: "A component forced onto hardware it cannot drive ends the job with a message: no stall of 8 seconds, no hang, no crash, no silent fallback.",
		Source:    "mvapich-discuss, 5 June 2011: InfiniBand transports cannot work without a subnet manager. Whoever asked for one needs to be told.",
		Remedy:    "Make the component return an error that names what it lacks.",
	}
	MixedPolicy = requirement.Requirement{
		ID:        "mpi.mixed-policy",
		Level:     requirement.Must,
		Statement: "On a node with adapters of several families, the selection follows the site's policy.",
		Source:    "Open MPI devel list, 3 August 2011: there is no agreed answer for mixed nodes, so the site gives one with --policy.",
		Remedy:    "Choose the adapters in the MPI's settings, for example with UCX_NET_DEVICES, or change the policy.",
	}
	UsesRDMA = requirement.Requirement{
		ID:        "mpi.uses-rdma",
		Level:     requirement.Must,
		Statement: "Where RDMA was asked for, the adapter's counters show the traffic.",
		Source:    "Open MPI's lists, 2007: an MPI seemed to work over uDAPL, and nobody could tell whether it had used it.",
		Remedy:    "Check that UCX or libfabric was built with a transport for the adapter, and that no setting masks it.",
	}
)

var all = []requirement.Requirement{Starts, Declines, Selects, Quiet, Prompt, Signals, Forks, Refuses, MixedPolicy, UsesRDMA}
