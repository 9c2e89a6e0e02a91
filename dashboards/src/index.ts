import type { Dashboard } from "@grafana/grafana-foundation-sdk/dashboard";
import { health } from "./health.js";
import { overview } from "./overview.js";
import { workload } from "./workload.js";

/** By file name. */
export const DASHBOARDS: Readonly<Record<string, Dashboard>> = { overview, workload, health };
