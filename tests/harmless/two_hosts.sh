#!/usr/bin/env bash
# Runs a command as a job of two ranks on two hosts: network namespaces with a link between them, each with a
# name and a clock of its own. MPI_SUFFIX chooses the implementation. It needs root.
#
# Usage: two_hosts.sh COMMAND...
#        two_hosts.sh --check      ends with 0 if this machine can do that
set -euo pipefail
self=$(realpath "$0")
first=192.0.2.1
second=192.0.2.2
show_own_links='mount -t sysfs sysfs /sys' # UCX looks for them there

case $1 in
--check)
    exec unshare --net --uts --mount --time --fork sh -c "$show_own_links && ip link add one type veth"
    ;;
--shell)
    # In the place of ssh, which is given options, the host and a command.
    shift
    while [[ $1 == -* ]]; do shift; done
    exec nsenter --target "$SECOND_HOST_PID" --net --uts unshare --mount --time --monotonic 86400 --fork \
        sh -c "$show_own_links && ${*:2}"
    ;;
--inside)
    shift
    ;;
*)
    exec unshare --net --uts --mount "$self" --inside "$@"
    ;;
esac

coproc second_host { exec unshare --net --uts sh -c 'hostname second-host && echo ready && exec cat'; }
# shellcheck disable=SC2154 # coproc sets it
export SECOND_HOST_PID=$second_host_PID
read -r <&"${second_host[0]}"
hostname first-host
$show_own_links
ip link add wire type veth peer name wire netns "$SECOND_HOST_PID"
wiring() {
    printf '%s\n' "address add $1/24 dev wire" "link set wire up" "link set lo up"
}
wiring $first | ip -batch -
wiring $second | nsenter --target "$SECOND_HOST_PID" --net ip -batch -
until ip link show wire | grep -q 'state UP' &&
    nsenter --target "$SECOND_HOST_PID" --net ip link show wire | grep -q 'state UP'; do
    sleep 0.1
done

if [[ $MPI_SUFFIX == .mpich ]]; then
    export UCX_TLS=tcp,self
    printf '#!/bin/sh\nexec "%s" --shell "$@"\n' "$self" >remote_shell
    chmod +x remote_shell
    mpirun.mpich -launcher rsh -launcher-exec "$PWD/remote_shell" -localhost $first -hosts $first,$second -n 2 "$@"
else
    mpirun.openmpi --allow-run-as-root --mca plm_rsh_agent "$self --shell" --mca pml ob1 --mca btl tcp,self \
        --bind-to none --host $first,$second -n 2 "$@"
fi
