// Builds dist/. Loading a thousand small modules was most of the time and memory of a start, so they become a few
// files, with the libraries among them. What is imported with `import()` stays apart, and is loaded only when needed.
import { rmSync } from "node:fs";
import { build } from "esbuild";

/** In a bundle, `import()` of a CommonJS library would give none of its exports by name. */
const lazyLibrariesStayInstalled = {
  name: "lazy-libraries",
  setup({ onResolve }) {
    onResolve({ filter: /^[^.]/ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined));
  },
};

/** holdup reads no request's body. Express loads its parsers all the same, with the tables of every character set. */
const withoutBodyParser = {
  name: "without-body-parser",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^body-parser$/ }, ({ path }) => ({ path, namespace: "left-out" }));
    onLoad({ filter: /./, namespace: "left-out" }, () => ({ contents: "module.exports = {};" }));
  },
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/cli/main.ts", "src/cli/start.ts"],
  // As deep as src/cli, so that `packageFile` finds the package from either.
  outdir: "dist/cli",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [lazyLibrariesStayInstalled, withoutBodyParser],
  // RxJS offers Node only CommonJS, from which nothing unused can be left out.
  alias: { rxjs: "./node_modules/rxjs/dist/esm/index.js" },
  // The libraries that are CommonJS ask for Node's own modules with `require`.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  // V8 keeps the text of all that it loads. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "linked",
  logLevel: "warning",
});
