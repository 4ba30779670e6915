#!/usr/bin/env bash
# A rank that speaks PMI-1 on the descriptor PMI_FD: it puts a value, waits for the others, and reads its neighbour's.
#
#     bin/tbon run --size 4 --fanout 2 -n 8 examples/pmi-hello.sh
set -eu
: "${PMI_FD:?is not set: start this script with a PMI launcher, such as tbon run}"

# Sends one command and leaves its answer in $reply.
pmi() {
    printf 'cmd=%s\n' "$*" >&"$PMI_FD"
    read -r reply <&"$PMI_FD"
    if [[ $reply == *" rc="[!0]* ]]; then
        echo "rank $PMI_RANK: $1 failed: $reply" >&2
        exit 1
    fi
}

pmi init pmi_version=1 pmi_subversion=1
pmi get_my_kvsname
space=${reply##*kvsname=}

pmi put "kvsname=$space" "key=greeting-$PMI_RANK" "value=hello-from-$PMI_RANK"
pmi barrier_in
pmi get "kvsname=$space" "key=greeting-$(((PMI_RANK + 1) % PMI_SIZE))"
echo "rank $PMI_RANK of $PMI_SIZE read ${reply##*value=}"

pmi finalize
