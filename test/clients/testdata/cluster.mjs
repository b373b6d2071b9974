// The rounds of test/cluster/clients_test.go, through node-redis or ioredis.
import { createInterface } from "node:readline";
import { Cluster } from "ioredis";
import { createCluster } from "redis";

const parts = 32;
const [library, address] = process.argv.slice(2);
const ignore = () => {}; // a command that fails reports that itself

async function connect() {
  if (library === "ioredis") {
    const client = new Cluster([`redis://${address}`]).on("error", ignore);
    return { setBit: (key, bit) => client.setbit(key, bit, 1), send: (words) => client.call(...words) };
  }
  // With its offline queue, node-redis would keep commands for a dead node until that came back.
  const client = createCluster({ rootNodes: [{ url: `redis://${address}` }], defaults: { disableOfflineQueue: true } });
  await client.on("error", ignore).connect();
  return { setBit: (key, bit) => client.setBit(key, bit, 1), send: (words) => client.sendCommand(undefined, false, words) };
}

const { setBit, send } = await connect();
for await (const bit of createInterface({ input: process.stdin })) {
  try {
    await Promise.all(Array.from({ length: parts }, (_, part) => setBit(`${library}:{${part}}`, Number(bit))));
    console.log(String(await send(["BM.ACROSS", "0", String(parts - 1), "BITCOUNT", `${library}:{*}`, bit, bit, "BIT"])));
  } catch (error) {
    console.log(JSON.stringify(String(error)));
  }
}
process.exit();
