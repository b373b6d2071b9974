"""Reads through redis-py's client-side cache before and after another client's write."""

import os
import time

import redis
from redis.cache import CacheConfig

writer = redis.Redis.from_url(os.environ["REDIS_URL"])
reader = redis.Redis.from_url(os.environ["REDIS_URL"], protocol=3, cache_config=CacheConfig())

# The bitmap is read with GET because redis-py 7.4.0 raises TypeError on a cached integer.
writer.setbit("monday", 0, 1)
first = reader.get("monday")
print("first read:", first)
print("second read:", reader.get("monday"))

writer.setbit("monday", 7, 1)
deadline = time.monotonic() + 30
while (latest := reader.get("monday")) == first and time.monotonic() < deadline:
    time.sleep(0.01)
print("after the write:", latest)
