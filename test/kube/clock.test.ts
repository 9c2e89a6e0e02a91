import { expect, test } from "vitest";
import { ClusterClock } from "../../src/kube/clock.js";

const START = Date.parse("2026-03-09T00:00:00Z");
const HOUR = 3_600_000;

function machine() {
  const time = { steady: START, wall: START };
  const skews: number[] = [];
  const clock = new ClusterClock(
    () => time.steady,
    () => time.wall,
  );
  clock.onSkew = (ms) => skews.push(Math.round(ms / HOUR));
  const answer = (serverTime: number, delayMs = 0) => {
    const answered = clock.timeRequest();
    time.steady += delayMs;
    time.wall += delayMs;
    answered(new Date(serverTime).toUTCString());
  };
  return { time, skews, clock, answer };
}

test("setting the machine's clock ahead and back moves nothing, and both are told", () => {
  const { time, skews, clock } = machine();
  const readings = [HOUR, 0].map((by) => ((time.wall = START + by), clock.now()));
  expect([readings, skews]).toEqual([
    [START, START],
    [1, 0],
  ]);
});

test.each([HOUR, -HOUR])("three answers that are %i ms away correct it", (by) => {
  const { clock, answer, skews } = machine();
  answer(START + by);
  answer(START + by);
  expect(clock.now()).toBe(START);
  answer(START + by);
  expect([clock.now(), skews]).toEqual([START + by + 500, [-by / HOUR]]);
});

test("one server with a wrong clock, slow answers and a small error correct nothing", () => {
  const { time, clock, answer } = machine();
  for (let round = 0; round < 9; round++) answer(START + (round % 3 === 0 ? 0 : HOUR));
  for (let round = 0; round < 9; round++) answer(time.steady + 4000);
  for (let round = 0; round < 9; round++) answer(time.steady, 60_000);
  expect(clock.now()).toBe(time.steady);
});
