"""A Bloom filter in front of a cache, so that requests for absent rows do not reach the database."""

import os
from collections import Counter
from collections.abc import Sequence

import redis

FILTER = "example:products"
BATCH = 50_000

server = redis.Redis.from_url("redis://" + os.environ.get("REDIS_ADDR", "localhost:6379"))
database = {product: f"product {product}" for product in range(150_000)}


def cache_key(product: int) -> str:
    return f"example:product:{product}"


def load_filter(products: Sequence[int]) -> None:
    """Builds the filter under another name, so that no request meets a half-loaded one."""
    loading = FILTER + ":loading"
    server.delete(loading)
    # redis-py has no type annotations for its filter commands.
    server.bf().reserve(loading, 0.01, len(products))  # type: ignore[no-untyped-call]
    for start in range(0, len(products), BATCH):
        pipeline = server.pipeline(transaction=False)
        for product in products[start : start + BATCH]:
            pipeline.execute_command("BF.ADD", loading, product)  # type: ignore[no-untyped-call]
        print("loaded a pipeline of", len(pipeline.execute()))
    server.rename(loading, FILTER)


def look_up(product: int) -> str:
    """Serves one request, and says what answered it."""
    if not server.bf().exists(FILTER, product):  # type: ignore[no-untyped-call]
        return "stopped by the filter"
    if server.exists(cache_key(product)):
        return "found in the cache"
    row = database.get(product)
    if row is None:
        return "missed in the database"
    server.set(cache_key(product), row, ex=300)
    return "found in the database"


def main() -> None:
    popular, absent = range(100), range(1_000_000, 1_002_000)
    server.delete(*map(cache_key, popular))
    load_filter(list(database))

    requests = [*popular] * 5 + [*absent]
    for outcome, count in Counter(map(look_up, requests)).most_common():
        print(f"{count:5} {outcome}")


if __name__ == "__main__":
    main()
