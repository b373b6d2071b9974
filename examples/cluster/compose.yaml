# etcd, three primaries and three replicas, to try cluster mode on one machine:
#
#   docker compose -f examples/cluster/compose.yaml up -d
#   redis-cli -c -p 7001
#
# The containers share one network, so that the address in a MOVED reply works on the host too.
name: bitloom-cluster

x-node: &node
  build: ../..
  network_mode: service:etcd
  stop_grace_period: 2m
  restart: unless-stopped
  entrypoint:
    - docker-entrypoint.sh
    - --cluster-enabled
    - "yes"
    - --cluster-etcd
    - http://127.0.0.1:2379
    - --cluster-node-timeout
    - "5000"

services:
  etcd:
    image: quay.io/coreos/etcd:v3.5.21
    command: etcd --data-dir /data --auto-compaction-retention 1h
    ports:
      # The nodes' ports, for this host only.
      - "127.0.0.1:7001-7006:7001-7006"
    volumes: ["etcd:/data"]
    restart: unless-stopped

  node1: {<<: *node, command: --port 7001, volumes: ["node1:/data"]}
  node2: {<<: *node, command: --port 7002, volumes: ["node2:/data"]}
  node3: {<<: *node, command: --port 7003, volumes: ["node3:/data"]}
  node4: {<<: *node, command: --port 7004, volumes: ["node4:/data"]}
  node5: {<<: *node, command: --port 7005, volumes: ["node5:/data"]}
  node6: {<<: *node, command: --port 7006, volumes: ["node6:/data"]}

  # Forms the cluster on the first run, and exits.
  create:
    build: ../..
    network_mode: service:etcd
    depends_on: [node1, node2, node3, node4, node5, node6]
    entrypoint: [sh, -ec]
    command:
      - |
        for port in $$(seq 7001 7006); do
          until redis-cli -p $$port cluster info | grep -q cluster_etcd:ok; do sleep 1; done
        done
        if [ "$$(redis-cli -p 7001 cluster nodes | grep -c .)" = 1 ]; then
          redis-cli --cluster create $$(seq -f 127.0.0.1:%g 7001 7006) --cluster-replicas 1 --cluster-yes
        fi

volumes:
  etcd:
  node1:
  node2:
  node3:
  node4:
  node5:
  node6:
