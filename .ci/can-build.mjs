// During a global install from git or a fresh clone, npm leaves out the compiler. Says what works instead.
import { existsSync } from "node:fs";

if (process.env.npm_config_global === "true" && !existsSync("node_modules/esbuild")) {
  console.error(`npm cannot build holdup during a global install. Pack it first:
  npm install -g "./$(npm pack --silent git+URL)"`);
  process.exit(1);
}
