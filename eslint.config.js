import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const SHARED = ["model", "text"];

/** Which folders of src/ each folder may import. Data flows one way; docs/architecture.md has the picture. */
const MAY_IMPORT = {
  model: [],
  text: ["model"],
  kube: ["text"],
  resources: [...SHARED, "kube"],
  sources: [...SHARED, "kube", "resources"],
  cache: [...SHARED, "resources"],
  diagnose: [...SHARED, "resources"],
  workloads: [...SHARED, "resources", "check"],
  engine: [...SHARED, "resources", "cache", "diagnose", "workloads"],
  views: [...SHARED, "resources", "workloads", "engine"],
  sinks: [...SHARED, "resources", "engine", "views"],
  render: [...SHARED, "resources"],
  serve: [...SHARED, "resources", "render"],
  check: [...SHARED, "kube", "resources", "diagnose"],
};

const layers = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const others = [...Object.keys(MAY_IMPORT), "cli"].filter((other) => other !== folder && !allowed.includes(other));
  const regex = `^(\\.\\./)+((${others.join("|")})/|pipeline\\.js)`;
  const message = `src/${folder} may import only: ${allowed.join(", ") || "itself"}.`;
  return {
    files: [`src/${folder}/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns: [{ regex, message }] }],
      "no-restricted-syntax": [
        "error",
        { selector: `ImportExpression[source.value=/${regex.replaceAll("/", "\\u002F")}/]`, message },
      ],
    },
  };
});

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    files: ["src/**/*.ts"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  layers,
  { files: ["test/**"], rules: { "@typescript-eslint/no-non-null-assertion": "off" } },
  {
    files: ["**/*.mjs", "**/*.cjs"],
    languageOptions: {
      globals: Object.fromEntries(
        ["process", "Buffer", "URL", "fetch", "console", "performance", "setInterval", "clearInterval"].map((name) => [
          name,
          "readonly",
        ]),
      ),
    },
  },
);
