// Writes a cluster straight into the lab's etcd, far faster than the API would accept it.
//   [LAB_SHAPE=real|tidy] fill.ts PODS
import { closeEtcd, put, writeAll } from "./etcd.js";
import { storedEvent } from "./pods.js";
import { clusterOf, shapeNamed } from "./shapes.js";

function* writes() {
  // The API server reads the other kinds once, into its cache. It reads events for every list, and JSON would slow that.
  for (const object of clusterOf(shapeNamed(process.env.LAB_SHAPE), Number(process.argv[2])))
    yield object.kind === "Event" ? storedEvent(object) : put(object);
}

await writeAll(writes(), { together: true });
closeEtcd();
