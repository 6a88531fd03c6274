#!/bin/sh
# Fails if the packages in a folder are worse than those in a Debian suite.
# Usage: gate.sh SUITE FOLDER
set -eu

# Status 1 means that there are failures; diff says whether they are new.
check() {
	rdmacheck run --on soft-roce --on sim:connectx5-ib --on sim:chelsio-iwarp "$@" || [ $? = 1 ]
}

check --stack "debian:$1" --out reports/old
check --stack "debian:$1" --deb "$2" --out reports/new
rdmacheck diff reports/old reports/new
