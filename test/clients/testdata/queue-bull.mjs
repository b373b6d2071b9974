// The job queue of queue_test.go, through Bull: lists, sorted sets, hashes, pub/sub and Lua.
import Queue from "bull";

const open = () => new Queue("mail", process.env.REDIS_URL);
const [producer, worker] = [open(), open()];
const order = [];

// Jobs wait by priority while the queue is paused.
await producer.pause();
const jobs = [
  await producer.add({ name: "low" }, { priority: 9 }),
  await producer.add({ name: "high" }, { priority: 1 }),
  await producer.add({ name: "middle" }, { priority: 5 }),
];
const whilePaused = await producer.getJobCounts();

worker.process(async (job) => {
  order.push(job.data.name);
  if (job.attemptsMade < job.data.failures) throw new Error("mailbox full");
  return job.data.name.length;
});
await producer.resume();
const results = await Promise.all(jobs.map((job) => job.finished()));

// The worker is now blocked on an empty list.
for (const [data, options] of [
  [{ name: "delayed" }, { delay: 50 }],
  [{ name: "retried", failures: 1 }, { attempts: 2, backoff: 10 }],
  [{ name: "doomed", failures: 9 }, {}],
]) {
  const job = await producer.add(data, options);
  results.push(await job.finished().catch((error) => error.message));
}

const counts = await producer.getJobCounts();
await worker.close();
await producer.obliterate();
await producer.close();
console.log(JSON.stringify({ paused: whilePaused.paused, order, results, counts }));
