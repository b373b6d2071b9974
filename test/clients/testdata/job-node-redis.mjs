// The counting job of job_test.go, through node-redis.
import { createClient, RESP_TYPES } from "redis";

const client = await createClient({ url: process.env.REDIS_URL }).connect();

const pipeline = client.multi();
for (let user = 0; user < 1000; user++) {
  pipeline.setBit("monday", 2 * user, 1).setBit("tuesday", 3 * user, 1).pfAdd("visitors", String(user));
}
const pipelined = await pipeline.execAsPipeline();

const committed = await client
  .multi()
  .bitOp("AND", "both", ["monday", "tuesday"])
  .bitCount("both")
  .expire("both", 3600)
  .hIncrBy("streaks", "ann", 2)
  .sAdd("winners", ["ann", "bob"])
  .exec();

await client.bf.add("seen", "ann");
await client.cf.add("coupons", "ann");
const binary = client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });

console.log(JSON.stringify({
  pipelined: [pipelined.length, pipelined.reduce((sum, reply) => sum + reply)],
  committed,
  visitors: await client.pfCount("visitors"),
  bytes: (await binary.getRange("both", 0, 2)).toString("hex"),
  streaks: await client.hGetAll("streaks"),
  winners: (await client.sMembers("winners")).sort(),
  seen: await client.bf.mExists("seen", ["ann", "bob"]),
  deleted: [await client.cf.del("coupons", "ann"), await client.cf.del("coupons", "ann")],
  missing: await client.get("missing"),
  refusal: await client.getBit("streaks", 0).catch((error) => error.message),
}));
await client.close();
