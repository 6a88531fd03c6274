#!/bin/sh
# Fails if the packages in a folder are worse than those in a Debian suite.
# Usage: gate.sh SUITE FOLDER [FLAG OF RUN]...
set -eu
suite=$1 debs=$2
shift 2

# Status 1 means that there are failures; diff says whether they are new.
check() {
	rdmacheck run --on soft-roce --on sim:connectx5-ib --on sim:chelsio-iwarp "$@" || [ $? = 1 ]
}

check --stack "debian:$suite" --out reports/old "$@"
check --stack "debian:$suite" --deb "$debs" --out reports/new "$@"
rdmacheck diff reports/old reports/new
