/** The files that are made from others, by path from the repository's root. Tests check that they are in step. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { format } from "prettier";
import { parseAllDocuments, stringify, visit } from "yaml";
import { DASHBOARDS } from "../../dashboards/src/index.js";
import { watchRules } from "./rbac.js";
import { valuesSchema } from "./values-schema.js";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const CHART = "deploy/helm/holdup";

type Files = Record<string, string>;

/** A chart cannot read outside its folder, so it gets copies of the alerts, the RBAC rules and the dashboards. */
export async function sourceFiles(): Promise<Files> {
  const files: Files = {
    [`${CHART}/files/alerts.yaml`]: readFileSync(join(ROOT, "deploy/alerts.yaml"), "utf8"),
    [`${CHART}/files/watch-rules.yaml`]: `# Made from src/resources by \`npm run generate\`.\n${stringify(watchRules)}`,
    [`${CHART}/values.schema.json`]: await format(JSON.stringify(valuesSchema), { parser: "json", printWidth: 120 }),
  };
  for (const [name, dashboard] of Object.entries(DASHBOARDS)) {
    const text = `${JSON.stringify(dashboard, null, 2)}\n`;
    files[`dashboards/${name}.json`] = text;
    files[`${CHART}/files/${name}.json`] = text;
  }
  return files;
}

/** Helm's marks: kustomize hashes the ConfigMap's name in place of the checksum, and Helm manages nothing here. */
const HELM_ONLY = new Set(["app.kubernetes.io/managed-by", "checksum/config"]);

/** The chart with its defaults, for `kubectl apply -k`. Needs `helm`. */
export function manifestFiles(): Files {
  const rendered = execFileSync("helm", ["template", "holdup", join(ROOT, CHART), "--namespace", "holdup"]);
  const documents = parseAllDocuments(rendered.toString());
  for (const document of documents) {
    visit(document, { Pair: (_, pair) => (HELM_ONLY.has(String(pair.key)) ? visit.REMOVE : undefined) });
  }
  const config = documents.find((document) => document.get("kind") === "ConfigMap");
  const objects = documents.filter((document) => document !== config).map((document) => stringify(document.toJS()));
  const notice = "# Made from the Helm chart by `npm run generate`.\n";
  return {
    "deploy/kustomize/holdup.yaml": notice + objects.join("---\n"),
    "deploy/kustomize/config.yaml": notice + String(config?.getIn(["data", "config.yaml"])),
  };
}
