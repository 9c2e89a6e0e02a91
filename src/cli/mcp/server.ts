import { fromJsonSchema, type jsonSchemaValidator, McpServer } from "@modelcontextprotocol/server";
import { VERSION } from "../version.js";
import { jsonSchemaOf, readArguments } from "./arguments.js";
import { INSTRUCTIONS, TOOLS } from "./tools.js";
import type { Source } from "./view.js";

const READ_ONLY = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true };

/** The HTTP API's parsers check the arguments. They name the nearest choice, which a schema's validator does not. */
const LEFT_TO_THE_TOOL: jsonSchemaValidator = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
};

/** The SDK turns whatever a tool throws into a tool error with that message. */
export function createServer(source: Source): McpServer {
  const server = new McpServer(
    { name: "holdup", version: VERSION },
    { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } },
  );
  for (const [name, { title, description, parameters, required = [], answer }] of Object.entries(TOOLS)) {
    const inputSchema = fromJsonSchema<object>(jsonSchemaOf(parameters, required), LEFT_TO_THE_TOOL);
    server.registerTool(name, { title, description, inputSchema, annotations: READ_ONLY }, async (given) => {
      const structuredContent = await answer(source, readArguments(given, parameters, required));
      // A client shows its model one or the other, so both hold all of it.
      return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
    });
  }
  return server;
}
