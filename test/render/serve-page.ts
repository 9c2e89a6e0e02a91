import { once } from "node:events";
import type { AddressInfo } from "node:net";
import express from "express";
import { expect, onTestFinished } from "vitest";
import type { Sources } from "../../src/render/page/gather.js";
import { OPEN_ACCESS } from "../../src/serve/access.js";
import { createApp } from "../../src/serve/app.js";

/** Serves the page until the test ends, behind a path prefix as kubectl proxy would. */
export async function servePage({ model, history }: Sources, notice?: string) {
  const state = { down: false };
  const onBug = (error: unknown) => expect.soft(error).toBeUndefined();
  const app = createApp({ model, history, notice, onBug, metrics: express(), access: OPEN_ACCESS, version: "1.2.3" });
  const server = express()
    .use((_request, response, next) => (state.down ? response.sendStatus(502) : next()))
    .use("/behind/proxy", app)
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/behind/proxy/`, state };
}
