#!/usr/bin/env bash
# The part of the bare cluster that stays outside its namespaces: it starts the node, and connects it to the machine.
# Usage: launch.sh CGROUP...    with STATE, KUBERNETES, CONTAINERD, PORT and NETWORK (closed or open) set.
set -euo pipefail
trap 'kill -KILL 0' EXIT

for cgroup in "$@"; do echo $$ >"$cgroup/cgroup.procs"; done

unshare --net --mount --uts --ipc --cgroup --pid --fork --kill-child --mount-proc bash "$STATE/etc/init.sh" &
node=$!
while [ "/proc/$node/ns/net" -ef /proc/$$/ns/net ]; do sleep 0.02; done
echo $node >"$STATE/node.pid"

# No network link joins the machine to the node, so the API is relayed through a socket file.
socat -t 5 "TCP-LISTEN:$PORT,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=512" \
  "UNIX-CONNECT:/proc/$node/root/run/api.sock" 2>/dev/null &

# To the machine, the node's outgoing connections are those of an ordinary program.
if [ "$NETWORK" = open ]; then
  slirp4netns --configure --mtu 65520 --disable-host-loopback $node tap0 &
fi

# A cluster with a part missing is better dead: the next start notices that.
wait -n
