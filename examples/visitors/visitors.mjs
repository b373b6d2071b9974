// Unique visitors by page and for the whole site: a HyperLogLog for each page and day, at most
// 12 KiB however many people come, that expires by itself.
import { createClient } from "redis";

const KEEP_SECONDS = 30 * 24 * 60 * 60;

const server = await createClient({
  url: `redis://${process.env.REDIS_ADDR ?? "localhost:6379"}`,
  socket: { reconnectStrategy: false }, // a short script should fail rather than wait
}).connect();

const key = (page, day) => `example:visitors:${day}:${page}`;

// NX counts the time from the day's first visit. The transaction leaves no key without an expiry.
const record = (page, day, visitors) =>
  server.multi().pfAdd(key(page, day), visitors).expire(key(page, day), KEEP_SECONDS, "NX").exec();

// Given several keys, PFCOUNT counts their union: someone who saw two pages is one visitor.
const count = (pages, days) => server.pfCount(pages.flatMap((page) => days.map((day) => key(page, day))));

const people = (from, to) => Array.from({ length: to - from }, (_, i) => `visitor:${from + i}`);

const pages = ["/home", "/pricing"];
const days = ["2026-06-01", "2026-06-02"];
await record("/home", days[0], people(0, 20_000));
await record("/pricing", days[0], people(15_000, 25_000));
await record("/home", days[1], people(10_000, 40_000));
await record("/pricing", days[1], people(38_000, 42_000));

for (const day of days) {
  for (const page of pages) {
    console.log(`${day} ${page}: about ${await count([page], [day])}`);
  }
  console.log(`${day} whole site: about ${await count(pages, [day])}`);
}
console.log(`both days, whole site: about ${await count(pages, days)}`);
console.log(`kept for ${Math.round((await server.ttl(key("/home", days[0]))) / 86_400)} days`);
await server.close();
