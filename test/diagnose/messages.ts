// Builds a pod with one message in the status field or event where Kubernetes would put it, and diagnoses that pod.
import { explainRefusal } from "../../src/diagnose/index.js";
import {
  claim,
  container,
  crashing,
  creating,
  event,
  IMAGE,
  look,
  pod,
  ran,
  started,
  T0,
  unschedulable,
  waiting,
  WITH_CLAIM,
} from "./builders.js";

export interface Report {
  /** The step that failed, such as `image` or `scheduling`. It decides where the message is put. */
  family: string;
  /** The kind of object that the message is about. */
  object?: string;
  reason: string;
  message: string;
}

const UNBOUND = "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.";

export const verdictOn = (report: Report) => answerOn(report).verdict;

interface Answer {
  verdict: string;
  summary?: string;
  hint?: string;
}

export function answerOn({ family, object, reason, message }: Report): Answer {
  const events = [event(reason, message, 1, 1170)];
  const bare = message.replace(/^Error: /, "");
  if (object === "PersistentVolumeClaim") {
    return look(unschedulable(UNBOUND, { spec: WITH_CLAIM }), { claims: [claim()], claimEvents: events });
  }
  switch (family) {
    case "create": {
      const { cause, summary, hint } = explainRefusal(message, "shop");
      return { verdict: `CreateRejected/${cause}`, summary, hint };
    }
    case "scheduling":
      return look(unschedulable(message));
    case "image": {
      const image = /image (?:tag )?"([^"]+)"/.exec(message)?.[1] ?? IMAGE;
      const spec = { containers: [container({ image })] };
      if (reason !== "Failed")
        return look(waiting(reason.replace("InspectFailed", "InvalidImageName"), message, { spec }));
      return look(waiting("ImagePullBackOff", `Back-off pulling image "${image}"`, { spec }), { events });
    }
    case "config":
      return look(waiting("CreateContainerConfigError", bare));
    case "runtime":
      return look(crashing({ exitCode: 128, reason: reason === "OOMKilled" ? reason : "StartError", message: bare }));
    case "node":
      return look(pod({ node: "node-1", phase: "Failed", reason, message }));
    case "probe":
      return look(message.includes("Liveness") ? crashing(ran(1100, 1170, 137)) : started({ runningSince: T0 }), {
        events: [event(reason, message.replace("(combined from similar events): ", ""), 1, 1170)],
      });
    case "terminating": {
      const deleted = { deletingSince: T0, deletedAt: T0 + 30 };
      if (reason) return look(started({ runningSince: T0 }, deleted), { events });
      return look(started({ terminated: ran(0, 5) }, { ...deleted, finalizers: ["example.com/cleanup"] }));
    }
    default:
      return look(creating(), { events });
  }
}
