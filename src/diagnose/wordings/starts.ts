/** How runc, crun and the runtimes word a process that could not be started. The first row that matches decides. */
import { anyOf, type Wording } from "../support/wording.js";
import { CONTAINER_TRAPS } from "./traps/runtimes.js";

export const TINY_LIMIT =
  "Raise the memory limit, and check its unit: 512m is half a byte, 512Mi is what is usually meant.";

export const START_FAILURES: readonly Wording<"CrashLoop">[] = [
  {
    cause: "StartError",
    pattern: anyOf(/PostStartHook failed/, /lifecycle hook /, /^PostStartHookError/),
    says: "its postStart hook fails",
    hint: "Fix the postStart hook: the container is killed whenever it fails.",
  },
  {
    cause: "OOMKilled",
    pattern: /container init was OOM-killed/,
    says: "its memory limit is too low even for that",
    hint: TINY_LIMIT,
  },
  {
    cause: "StartError",
    pattern: anyOf(/unable to set memory limit to /, /memory limit \S+ too low/, /Minimum memory limit allowed is /),
    says: "its memory limit is too low even for that",
    hint: TINY_LIMIT,
  },
  {
    cause: "StartError",
    pattern: anyOf(/(?:cannot|unable to) load (?:local |seccomp )?profile/, /apparmor profile not found/),
    says: "the node does not have its security profile",
    hint: "Install the profile on every node that may run the pod, or correct localhostProfile.",
  },
  ...CONTAINER_TRAPS.map((trap) => ({ cause: "StartError" as const, ...trap })),
  {
    cause: "StartError",
    pattern: anyOf(
      /executable file (?:\S+ |`[^`]*` )?not found/,
      /exec: "[^"]*": stat (?![^:]*: permission denied)/,
      /no command specified/,
    ),
    says: "its command is not in the image",
    hint: "Correct the command, or the image. Each argument must be an item of its own in the list.",
  },
  {
    cause: "StartError",
    pattern: /exec format error/,
    says: "its program is built for another architecture",
    hint: "Build the image for the node's platform. A script needs a #! line.",
  },
  {
    cause: "StartError",
    pattern: /exec: "[^"]*": (?:stat [^:]*: )?permission denied/,
    says: "its command is not executable",
    hint: "Make the file executable in the image, for the user that the container runs as.",
  },
  {
    cause: "StartError",
    pattern: /error mounting "/,
    says: "one of its mounts fails",
    hint: "Check mountPath and subPath: a file cannot be mounted over a directory, nor the other way round.",
  },
  {
    cause: "StartError",
    pattern: /nvidia-container-cli: /,
    says: "the node cannot hand it its GPU or other device",
    hint: "Check the device's driver and container toolkit on that node, and that the driver is new enough for the image.",
  },
  {
    cause: "StartError",
    pattern: anyOf(/failed to reserve container name/, /name is reserved/, /^context deadline exceeded$/),
    says: "the node's container runtime takes too long to create it",
    hint: "Check the load on the node, above all on its disk. The kubelet keeps trying.",
  },
];

/** Hints for exit codes that mean the same for most programs. */
export const EXIT_CODES: ReadonlyMap<number, string> = new Map([
  [
    0,
    "The program finishes, and the pod expects it to go on. Keep it in the foreground or run it as a Job, and check that no liveness probe is stopping it.",
  ],
  [126, "A shell exits with 126 when a command is not executable. Read the log of the run that ended."],
  [127, "A shell exits with 127 when a command is not found. Read the log of the run that ended."],
  [132, "132 is an illegal instruction: the program may need a newer processor than the node has."],
  [137, "137 means that it was killed. Look for a failing liveness probe, or a node that is short of memory."],
  [139, "139 is a segmentation fault. Read the log of the run that ended."],
  [143, "143 means that it was told to stop. Look for a failing liveness probe."],
]);
