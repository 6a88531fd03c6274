#!/bin/sh
# Fails if this node's RDMA hardware is unfit for a job. For Slurm's Prolog,
# which drains the node, or for NHC.
PATH=/usr/local/bin:/usr/bin:/bin

summary=$(timeout 5 rdmacheck run --suite fabric 2>&1)
status=$?
[ "$status" -eq 0 ] && exit 0

# Slurm keeps none of a prolog's output.
printf '%s\n' "$summary" | logger --tag rdmacheck

# Only status 1 is a verdict against the node. On a node that must have an
# adapter, make this a plain `exit 1`: one that has vanished gives status 3.
[ "$status" -ne 1 ]
