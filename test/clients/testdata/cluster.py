"""The rounds of test/cluster/clients_test.go, through redis-py."""

import sys
from typing import Any

from redis.cluster import RedisCluster

PARTS = 32

client: Any = RedisCluster.from_url("redis://" + sys.argv[1])

for line in sys.stdin:
    bit = int(line)
    try:
        pipeline = client.pipeline()
        for part in range(PARTS):
            pipeline.setbit(f"redis-py:{{{part}}}", bit, 1)
        pipeline.execute()
        # redis-py must be told where to send a command that has no keys.
        count = ["BM.ACROSS", 0, PARTS - 1, "BITCOUNT", "redis-py:{*}", bit, bit, "BIT"]
        print(client.execute_command(*count, target_nodes=client.get_random_node()), flush=True)
    except Exception as error:
        print(repr(str(error)), flush=True)
