// The job queue of queue_test.go, through BullMQ, which tells of each job's progress in a stream.
import { Queue, QueueEvents, Worker } from "bullmq";
import Redis from "ioredis";

const connection = new Redis(process.env.REDIS_URL, { maxRetriesPerRequest: null });
const queue = new Queue("mail", { connection });
const events = new QueueEvents("mail", { connection, lastEventId: "0" });
const progress = [];
events.on("progress", ({ data }) => progress.push(data));

const worker = new Worker(
  "mail",
  async (job) => {
    if (job.attemptsMade < job.data.failures) throw new Error("mailbox full");
    await job.updateProgress({ name: job.name });
    return job.name.length;
  },
  { connection },
);

const results = [];
for (const [name, data, options] of [
  ["plain", {}, {}],
  ["delayed", {}, { delay: 50 }],
  ["retry", { failures: 1 }, { attempts: 2, backoff: 10 }],
  ["doomed", { failures: 9 }, {}],
]) {
  const job = await queue.add(name, data, options);
  results.push(await job.waitUntilFinished(events).catch((error) => error.message));
}

const counts = await queue.getJobCounts("completed", "failed", "waiting");
await Promise.all([worker.close(), events.close(), queue.close()]);
await connection.quit();
console.log(JSON.stringify({ results, progress: progress.map(({ name }) => name), counts }));
