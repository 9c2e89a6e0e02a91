import { openDaemon, type RemoteFlags } from "../daemon-client.js";
import type { Source } from "./view.js";

const REACH = "A daemon answers only for what it watches and lets you see, which may be less than the whole cluster.";

export function daemonSource(flags: RemoteFlags, namespaces: readonly string[], seconds: number): Source {
  return {
    // Opened for each call, so that a token file may be renewed while the agent works.
    async look() {
      const daemon = await openDaemon(flags, seconds);
      return { ...daemon, source: `the daemon at ${daemon.origin}`, namespaces, notes: [REACH] };
    },
  };
}
