#!/usr/bin/env bash
# Runs etcd, three primaries and three replicas on loopback until Ctrl-C. Their data stays in the
# directory for the next run. PORTS can name eight others: six for the nodes and two for etcd.
set -euo pipefail

bitloom=${1:?usage: run.sh BITLOOM DIRECTORY} dir=${2:?usage: run.sh BITLOOM DIRECTORY}
read -ra ports <<<"${PORTS:-7001 7002 7003 7004 7005 7006 7007 7008}"
etcd_url=http://127.0.0.1:${ports[6]} peer_url=http://127.0.0.1:${ports[7]}

fail() {
	echo "$1" >&2
	exit 1
}

for program in etcd redis-cli; do
	command -v $program >/dev/null || fail "$program is not on PATH. On Debian: apt install etcd-server redis-tools"
done
for port in "${ports[@]}"; do
	if (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
		fail "Port $port is in use. Set PORTS to eight free ones."
	fi
done

pids=()
stop() {
	trap - EXIT
	kill "${pids[@]}" 2>/dev/null || true
	wait
}
trap stop EXIT
trap 'exit 0' INT TERM

# await returns once a node's CLUSTER INFO has a line.
await() {
	local pid start=$SECONDS
	until [[ $(redis-cli -p "$1" cluster info 2>/dev/null) == *"$2"* ]]; do
		for pid in "${pids[@]}"; do
			kill -0 "$pid" 2>/dev/null || fail "A process has exited. See the logs in $dir."
		done
		((SECONDS - start < 120)) || fail "Port $1 never reported $2. See the logs in $dir."
		sleep 0.1
	done
}

mkdir -p "$dir"
etcd --name one --data-dir "$dir/etcd" --auto-compaction-retention 1h \
	--listen-client-urls "$etcd_url" --advertise-client-urls "$etcd_url" \
	--listen-peer-urls "$peer_url" --initial-advertise-peer-urls "$peer_url" --initial-cluster "one=$peer_url" >>"$dir/etcd.log" 2>&1 &
pids+=($!)

addresses=()
for node in 1 2 3 4 5 6; do
	port=${ports[node - 1]}
	mkdir -p "$dir/node$node"
	"$bitloom" --bind 127.0.0.1 --port "$port" --dir "$dir/node$node" --shutdown-timeout 1 \
		--cluster-enabled yes --cluster-etcd "$etcd_url" --cluster-node-timeout 5000 >>"$dir/node$node.log" 2>&1 &
	pids+=($!) addresses+=("127.0.0.1:$port")
done

for port in "${ports[@]:0:6}"; do await "$port" cluster_etcd:ok; done
if [[ $(redis-cli -p "${ports[0]}" cluster info) == *cluster_known_nodes:1$'\r'* ]]; then
	redis-cli --cluster create "${addresses[@]}" --cluster-replicas 1 --cluster-yes
fi
for port in "${ports[@]:0:6}"; do await "$port" cluster_state:ok; done

echo "The cluster is up. Try: redis-cli -c -p ${ports[0]}"
wait
