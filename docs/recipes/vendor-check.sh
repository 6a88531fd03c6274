#!/bin/sh
# Fails if a release candidate is worse than the last release.
# Usage: vendor-check.sh OLD-PREFIX NEW-PREFIX [FLAG OF RUN]...
set -eu
old=$1 new=$2
shift 2

# Status 1 means that there are failures; diff says whether they are new.
check() {
	rdmacheck run --on soft-roce --on sim:none --on sim:connectx5-ib --on sim:mixed "$@" || [ $? = 1 ]
}

check --stack "prefix:$old" --out reports/old "$@"
check --stack "prefix:$new" --out reports/new "$@"
rdmacheck diff reports/old reports/new
