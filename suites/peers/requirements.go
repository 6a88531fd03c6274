// Package peers checks what two nodes need before any RDMA software can join them.
package peers

import "rdmacheck/harness/requirement"

// The requirements.
var (
	TCP = requirement.Requirement{
		ID:        "fabric.peer.tcp",
		Level:     requirement.Must,
		Statement: "Each of two nodes can open a TCP connection to an unprivileged port of the other, and exchange full-size packets on it.",
		Source: "mvapich-discuss, June 2011, \"Regarding transport interfaces of MVAPICH2\": queue-pair numbers, LIDs and GIDs are exchanged over TCP. " +
			"dapl 2.1.10 README: scm uses sockets for the same.",
		Remedy: "Let the nodes reach each other's ephemeral ports through their firewalls, and give both ends of the link the same MTU.",
	}
	ConnectionManager = requirement.Requirement{
		ID:        "fabric.peer.rdma-cm",
		Level:     requirement.Must,
		Statement: "Where two nodes have IP addresses on active RDMA ports, each can connect to the other with librdmacm, and a message of several packets comes back intact.",
		Source:    "rdma_cm(7), \"Client operation\" and \"Server operation\".",
		Remedy:    "Compare the two interfaces' subnets, MTUs, and VLANs or partitions. `rping -s` on one node and `rping -c -a ADDRESS` on the other repeat the check.",
	}
)
