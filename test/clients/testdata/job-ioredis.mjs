// The counting job of job_test.go, through ioredis.
import Redis from "ioredis";

const client = new Redis(process.env.REDIS_URL);

async function replies(batch) {
  return (await batch.exec()).map(([error, reply]) => error?.message ?? reply);
}

const pipeline = client.pipeline();
for (let user = 0; user < 1000; user++) {
  pipeline.setbit("monday", 2 * user, 1).setbit("tuesday", 3 * user, 1).pfadd("visitors", user);
}
const pipelined = await replies(pipeline);

const committed = await replies(
  client
    .multi()
    .bitop("AND", "both", "monday", "tuesday")
    .bitcount("both")
    .expire("both", 3600)
    .hincrby("streaks", "ann", 2)
    .sadd("winners", "ann", "bob"),
);

await client.call("BF.ADD", "seen", "ann");
await client.call("CF.ADD", "coupons", "ann");

console.log(JSON.stringify({
  pipelined: [pipelined.length, pipelined.reduce((sum, reply) => sum + reply)],
  committed,
  visitors: await client.pfcount("visitors"),
  bytes: (await client.getrangeBuffer("both", 0, 2)).toString("hex"),
  streaks: await client.hgetall("streaks"),
  winners: (await client.smembers("winners")).sort(),
  seen: (await client.call("BF.MEXISTS", "seen", "ann", "bob")).map(Boolean),
  deleted: [await client.call("CF.DEL", "coupons", "ann"), await client.call("CF.DEL", "coupons", "ann")].map(Boolean),
  missing: await client.get("missing"),
  refusal: await client.getbit("streaks", 0).catch((error) => error.message),
}));
await client.quit();
