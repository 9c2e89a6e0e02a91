// Loaded into holdup by the benchmark. It does nothing until a signal comes, unless BENCH_PROBE_AT_START is set.
const { openSync, readSync, writeFileSync } = process.getBuiltinModule("node:fs");

// The flag is set late, because any flag at the start makes Node compile its own modules again.
process.on("SIGUSR2", () => {
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  process.getBuiltinModule("node:vm").runInNewContext("gc")();
});

const TICK_MS = 5;
const [schedstat, buffer] = [openSync("/proc/thread-self/schedstat"), Buffer.alloc(64)];
/** How long the kernel has had the main thread on a processor. */
const runningMs = () => parseInt(buffer.toString("latin1", 0, readSync(schedstat, buffer, 0, 64, 0))) / 1e6;
let stop;

/** Notes the longest gap between two ticks of a timer: by the clock, and without the time when the thread did not run. */
function watchStalls() {
  const longest = { stallMs: 0, wallStallMs: 0 };
  let [ran, at] = [runningMs(), performance.now()];
  function tick() {
    const [ranBefore, before] = [ran, at];
    [ran, at] = [runningMs(), performance.now()];
    longest.stallMs = Math.max(longest.stallMs, ran - ranBefore);
    longest.wallStallMs = Math.max(longest.wallStallMs, at - before - TICK_MS);
  }
  const timer = setInterval(tick, TICK_MS).unref();
  stop = () => {
    tick();
    clearInterval(timer);
    stop = undefined;
    writeFileSync(process.env.BENCH_STALLS, JSON.stringify(longest));
  };
}

process.on("SIGWINCH", () => (stop ? stop() : watchStalls()));
// Not before the port is open: until then nobody can be kept waiting.
if (process.env.BENCH_PROBE_AT_START)
  process.getBuiltinModule("node:diagnostics_channel").subscribe("http.server.request.start", function first(_, name) {
    process.getBuiltinModule("node:diagnostics_channel").unsubscribe(name, first);
    watchStalls();
  });
