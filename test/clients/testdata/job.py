"""The counting job of job_test.go, through redis-py."""

import json
import os
from typing import Any

import redis

# Any, because redis-py has no type annotations for its filter commands.
client: Any = redis.Redis.from_url(os.environ["REDIS_URL"])

pipeline = client.pipeline(transaction=False)
for user in range(1000):
    pipeline.setbit("monday", 2 * user, 1).setbit("tuesday", 3 * user, 1).pfadd("visitors", user)
pipelined = pipeline.execute()

transaction = client.pipeline()
transaction.bitop("AND", "both", "monday", "tuesday").bitcount("both").expire("both", 3600)
transaction.hincrby("streaks", "ann", 2).sadd("winners", "ann", "bob")
committed = transaction.execute()

client.bf().reserve("seen", 0.01, 1000)
client.bf().add("seen", "ann")
info = client.bf().info("seen")
assert (info.capacity, info.insertedNum) == (1000, 1), vars(info)
client.cf().add("coupons", "ann")

try:
    refusal = client.getbit("streaks", 0)
except redis.ResponseError as error:
    refusal = str(error)

print(json.dumps({
    "pipelined": [len(pipelined), sum(pipelined)],
    "committed": [int(reply) for reply in committed],
    "visitors": client.pfcount("visitors"),
    "bytes": client.getrange("both", 0, 2).hex(),
    "streaks": {name.decode(): days.decode() for name, days in client.hgetall("streaks").items()},
    "winners": sorted(name.decode() for name in client.smembers("winners")),
    "seen": [bool(answer) for answer in client.bf().mexists("seen", "ann", "bob")],
    "deleted": [bool(client.cf().delete("coupons", "ann")) for _ in range(2)],
    "missing": client.get("missing"),
    "refusal": refusal,
}))
