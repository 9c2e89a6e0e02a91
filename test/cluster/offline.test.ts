// What needs helm, promtool or amtool, but no cluster. Each file in this folder gets a lab, so these share one.
import { describe } from "vitest";

describe("chart", async () => void (await import("../deploy/offline/chart.js")));
describe("alerts", async () => void (await import("../deploy/offline/alerts.js")));
describe("notifications", async () => void (await import("../deploy/offline/notifications.js")));
describe("Slack", async () => void (await import("../deploy/offline/slack.js")));
describe("panels", async () => void (await import("../deploy/offline/panels.js")));
describe("OpenShift", async () => void (await import("../deploy/offline/openshift.js")));
