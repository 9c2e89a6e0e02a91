import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { shellWord } from "../../text/shell.js";
import { runDaemon } from "../daemon.js";
import { openFile } from "../from-file.js";
import { createLogger, warnerOf } from "../log.js";
import { resolveOptions } from "../options.js";
import { packageFile } from "../../text/package-file.js";

const RECORDING = fileURLToPath(packageFile("examples/zoo.jsonl.gz"));
/** The replay opens this long before the recording's end, when its members are already stuck. */
const LIVE_SECONDS = 90;
const NOTICE = "This is a demo: a replay of a recorded cluster, not yours.";

function banner(url: string): string {
  return `
${NOTICE} Try:

  curl '${url}/members?stuck=true&format=table'
  curl ${shellWord(`${url}/metrics`)}
  holdup history --url ${shellWord(url)}

or open ${url}/ in a browser. Ctrl-C stops it.
`;
}

export async function demo(command: Command): Promise<void> {
  const options = { ...(await resolveOptions(command)), label: ["team"], logs: true };
  const log = createLogger(options.logLevel);
  const warn = warnerOf(log);
  const pipeline = await openFile(RECORDING, options, warn);
  const openedAt = performance.now();
  // Past the end the last picture stays, and only the clock goes on.
  const play = (): void => {
    pipeline.replay.advanceTo(pipeline.newest - LIVE_SECONDS + Math.floor((performance.now() - openedAt) / 1000));
  };
  const onStart = (url: string): void => {
    play();
    console.log(banner(url));
  };
  await runDaemon({ pipeline, options, log, warn, notice: NOTICE, onStart, eachSecond: play });
}
