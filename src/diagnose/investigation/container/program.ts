/** Root causes that a program's own words give. Summaries and hints say what kind of thing it said, and never quote it. */
import type { OutputClass } from "../../../model/output.js";
import { containersOf, isRunning, titleOf } from "../../support/pods.js";
import { list } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import type { Conclusion } from "../facts.js";
import { connectionFailed, healthyService, nameNotResolved, settingsOf } from "./network.js";
import type { Advice, Scene, Words } from "./scene.js";

const FIRST_SIGNAL_CODE = 129;
/** A parser's error about the value that Kubernetes gives a Service's `_PORT` variable. */
const SERVICE_LINK = /(?:invalid|pars|conver|NumberFormat|integer|must be).{0,200}tcp:\/\/[\d.]+:\d/i;
/** A line that only says how far the program had got. */
const ROUTINE = /\b(?:INFO|DEBUG|TRACE)\b|level=(?:info|debug)|^\W*(?:[Ss]tart(?:ing|ed)|[Ll]istening|[Rr]eady)\b/;

const ADVICE: Readonly<Record<OutputClass, (scene: Scene, words: Words) => Advice>> = {
  SettingMissing: (scene) => ({
    says: "It lacks a setting or a file of settings.",
    hint: `Give it what the evidence names, in its env or a mounted file.${settingsOf(scene)}`,
  }),
  CommandNotFound: () => ({
    says: "A command that it runs is not in the image.",
    hint: "Correct the command that the evidence names, or add it to the image. If the file is there, its interpreter or a library is not: check its #! line and its line ends.",
  }),
  PermissionDenied: permissionDenied,
  DiskFull: ({ pod }) => ({
    says: "It has no room left to write.",
    hint:
      pod.spec.claims.length > 0
        ? `See which file system the evidence's path is on. If it is claim ${list(
            pod.spec.claims.map(({ claim }) => claim),
            "or",
          )}, enlarge that or free space on it.`
        : "See which file system the evidence's path is on: an emptyDir with a sizeLimit, /dev/shm, or the node's disk.",
  }),
  PortInUse: portInUse,
  WrongArchitecture: ({ pod }) => ({
    says: "Its program is not built for the node's architecture, or is a script with no #! line.",
    hint: `Build the image for the platform of node ${pod.node ?? ""}, or select nodes by kubernetes.io/arch. Give a script a #! line.`,
  }),
  OutOfMemory: ({ pod, spec }) => {
    const limit = spec.memoryLimit ?? pod.spec.podMemoryLimit;
    return {
      says: "The program ran out of its own heap.",
      hint: `Raise the runtime's heap setting, such as -Xmx or --max-old-space-size${limit ? `, and keep it below the memory limit of ${limit}` : ""}. Or make the program use less.`,
    };
  },
  LoginRefused: (scene, { server }) => ({
    says: `${server === undefined || server === "the Kubernetes API" ? "A server" : server} refuses its login.`,
    hint: `The server is up. Check the user, the password or token, and that the server allows them from here.${settingsOf(scene)}`,
  }),
  NameNotResolved: nameNotResolved,
  ConnectionFailed: connectionFailed,
};

function permissionDenied({ pod, details, podDetails }: Scene, { server, line }: Words): Advice {
  if (server === "the Kubernetes API") {
    // Older releases of kubectl describe do not print the account.
    const account = pod.described && podDetails?.serviceAccount === "default" ? undefined : podDetails?.serviceAccount;
    return {
      says: "The Kubernetes API forbids a request of its.",
      hint: `Bind ${account ? `service account ${account}` : "its service account"} to a role that allows the verb and resource in the evidence.`,
    };
  }
  if (/read-only file ?system/i.test(line)) {
    return {
      says: "It writes to a file system that is read-only.",
      hint: details?.readOnlyRoot
        ? "It has readOnlyRootFilesystem. Mount an emptyDir at the path in the evidence."
        : "Write to another path, or make that mount writable. Those of Secrets and ConfigMaps never are.",
    };
  }
  if (/\b(?:bind|listen)\b/i.test(line)) {
    return {
      says: "It is not allowed to open its port or socket.",
      hint: "A port below 1024 needs root or NET_BIND_SERVICE, so use a higher one. A socket needs a folder that the user may write to.",
    };
  }
  const volumes = pod.spec.claims.length > 0 ? " For a volume, set securityContext.fsGroup." : "";
  return {
    says: "It is denied a permission.",
    hint: `Compare runAsUser and the capabilities with what the path or call in the evidence needs.${volumes}`,
  };
}

/** The other containers of the pod that declare this port, probe it, or are set to use it. */
function rivalsFor({ pod, spec, podDetails }: Scene, port: number | undefined, declaredOnly: boolean): string[] {
  return containersOf(pod).flatMap((other) => {
    const details = podDetails?.containers.find(({ name }) => name === other.spec.name);
    if (!details || other.spec === spec || other.spec.role === "init" || !isRunning(other)) return [];
    const used = declaredOnly ? [] : [...details.configuredPorts, ...details.probes.map((probe) => probe.port)];
    return port !== undefined && [...details.ports.map((each) => each.port), ...used].includes(port)
      ? titleOf(other.spec)
      : [];
  });
}

const ONE_NETWORK = "A pod's containers share one network, so give one of them another port.";

function portInUse(scene: Scene, words: Words): Advice {
  const { pod, details, podDetails } = scene;
  const ports = words.port === undefined ? (details?.ports.map(({ port }) => port) ?? []) : [words.port];
  const port = ports.find((each) => rivalsFor(scene, each, false).length > 0) ?? words.port;
  const rivals = list(rivalsFor(scene, port, false));
  const taken = `${port === undefined ? "Its port" : `Port ${port}`} is already in use`;
  if (rivals) return { says: `${taken}, and ${rivals} of the same pod is set to use it too.`, hint: ONE_NETWORK };
  if (podDetails?.hostNetwork) {
    return {
      says: `${taken} on node ${pod.node ?? ""}, whose network the pod uses.`,
      hint: "Find what listens on that port on the node, and stop it or choose another port. Declare the port, so that the scheduler keeps such pods apart.",
    };
  }
  const others = pod.spec.containers.filter((each) => each !== scene.spec && each.role !== "init").map(titleOf);
  return {
    says: `${taken} inside the pod.`,
    hint:
      others.length > 0
        ? `Check whether ${list(others, "or")} listens on it. ${ONE_NETWORK}`
        : "The container opens it twice. Check its settings and its start script.",
  };
}

/** A program that runs on, or was stopped from outside, cannot have been ended by these. */
const ONLY_IF_FATAL = new Set<OutputClass>(["SettingMissing", "CommandNotFound", "WrongArchitecture"]);

function exitedByItself({ run, finding }: Scene): boolean {
  return run !== undefined && finding.blocker.cause !== "ProbeFailed" && run.exitCode !== 137 && run.exitCode !== 143;
}

export function classedFailure(scene: Scene): Conclusion | undefined {
  const { words } = scene;
  if (!words?.reason || (ONLY_IF_FATAL.has(words.reason) && !exitedByItself(scene))) return undefined;
  const { evidence, ...advice } = ADVICE[words.reason](scene, words);
  return { ...advice, rootCause: rootCause(words.reason, undefined, ...words.evidence, evidence) };
}

/** Declaring a port does not open it, so this counts only where the program's words do not say otherwise. */
export function portDeclaredTwice(scene: Scene): Conclusion | undefined {
  const { spec, details, run, words } = scene;
  const port = details?.ports.find((each) => rivalsFor(scene, each.port, true).length > 0)?.port;
  if (port === undefined || !run?.exitCode || !exitedByItself(scene) || words?.tone === "failure") return undefined;
  const rivals = list(rivalsFor(scene, port, true));
  return {
    says: `It declares port ${port}, and so does ${rivals}, which is running.`,
    hint: ONE_NETWORK,
    rootCause: rootCause("PortInUse", undefined, {
      source: "spec",
      text: `Port ${port} is declared by ${titleOf(spec)} and by ${rivals}.`,
    }),
  };
}

export function programError(scene: Scene): Conclusion | undefined {
  const { words, run, hasLog } = scene;
  if (!run || !exitedByItself(scene)) return undefined;
  if (!words) return hasLog ? { says: "Its log is empty.", hint: emptyLogHint(scene) } : undefined;
  const found = rootCause("ProgramError", undefined, ...words.evidence);
  if (words.tone === "failure" && SERVICE_LINK.test(words.line)) {
    return {
      says: "It reads a variable that Kubernetes has set to the address of a Service, where it expects a port.",
      hint: "A Service named X sets X_PORT to tcp://... in every pod of its namespace. Set enableServiceLinks: false, or give that variable a value of your own.",
      rootCause: found,
    };
  }
  if (words.tone === "failure") {
    return {
      says: "The program reports an error of its own.",
      hint: "The evidence has the decisive line, and the log has the rest.",
      rootCause: found,
    };
  }
  // After a clean exit, a signal or a routine line, nothing shows that the program knew why it ended.
  if (run.exitCode === 0 || run.exitCode >= FIRST_SIGNAL_CODE || ROUTINE.test(words.line)) return undefined;
  return {
    hint: "No line clearly reports an error. The evidence has the last one, and the log has the rest.",
    rootCause: found,
    isVague: true,
  };
}

/** For a program that runs on and is not ready. Its last words may be beside the point, so they only show where to look. */
export function lastWords(scene: Scene): Conclusion | undefined {
  const { words, run } = scene;
  if (run || !words || words.tone === "neutral") return undefined;
  if (words.tone === "failure") {
    return {
      says: "Its log ends with an error, which may be why.",
      rootCause: rootCause("ProgramError", undefined, ...words.evidence),
      isVague: true,
    };
  }
  const service = healthyService(scene, words);
  return {
    says: service ? `It says that it waits for ${service}, which has a ready pod.` : "Its log says what it waits for.",
    hint: service
      ? "Check the port and the test that it waits with, then DNS and the NetworkPolicies between the two."
      : "Look at what the evidence names.",
    rootCause: rootCause("ProgramWaits", undefined, ...words.evidence),
    isVague: true,
  };
}

function emptyLogHint({ run, finding }: Scene): string {
  return run?.exitCode === 0
    ? finding.blocker.hint
    : "Check its command and arguments, and whether it logs to a file in place of standard output.";
}
