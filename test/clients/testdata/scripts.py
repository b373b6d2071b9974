"""Uses redis-py's lock, and a Bloom filter written in Lua over SETBIT and GETBIT."""

import os
import threading
from typing import Any

import redis

client: Any = redis.Redis.from_url(os.environ["REDIS_URL"])


def count_under_the_lock() -> None:
    for _ in range(25):
        with client.lock("lock", timeout=30, sleep=0.001):
            client.set("count", int(client.get("count") or 0) + 1)


workers = [threading.Thread(target=count_under_the_lock) for _ in range(4)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
print("counted:", int(client.get("count")))

mine, theirs = client.lock("lock", timeout=30), client.lock("lock", timeout=30)
print("acquired:", mine.acquire(), theirs.acquire(blocking=False))
print("extended:", mine.extend(1000) and client.ttl("lock") > 1000)
client.script_flush()  # redis-py loads its scripts again on NOSCRIPT
print("renewed:", mine.reacquire() and client.ttl("lock") <= 30)
mine.release()
print("released:", not theirs.locked())

# Returns whether every bit of the item was set, and sets them if the command is SETBIT.
probe = client.register_script("""
local command, capacity, rate, item = unpack(ARGV)
local bits = math.ceil(-capacity * math.log(rate) / math.log(2) ^ 2)
local digest = redis.sha1hex(item)
local h1, h2 = tonumber(digest:sub(1, 8), 16), tonumber(digest:sub(9, 16), 16)
local found = 1
for i = 1, math.ceil(math.log(2) * bits / capacity) do
  local call = {command, KEYS[1], (h1 + i * h2) % bits, command == 'SETBIT' and 1 or nil}
  found = bit.band(found, redis.call(unpack(call)))
end
return found
""")


def count_found(command: str, users: range) -> int:
    pipeline = client.pipeline(transaction=False)
    for user in users:
        probe(keys=["filter"], args=[command, 2000, 0.01, f"user:{user}"], client=pipeline)
    return int(sum(pipeline.execute()))


count_found("SETBIT", range(2000))
print("members found:", count_found("GETBIT", range(2000)))
print("strangers found:", count_found("GETBIT", range(2000, 4000)))
print("bits set:", client.bitcount("filter"))
