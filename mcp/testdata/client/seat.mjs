// One seat, played by the official TypeScript client: node seat.mjs NAME SERVER,
// where SERVER is the jos binary or a URL. Each line of stdin is a call, and gets one line back.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [name, server] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${process.env.JOS_MCP_TOKEN}` };
const client = new Client({ name, version: "1" });
await client.connect(
  server.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(server), { requestInit: { headers } })
    : new StdioClientTransport({ command: server, args: ["serve", "--mcp"], env: process.env }),
);
// Once it has the list, the client holds each result to its tool's output schema.
await client.listTools();

for await (const line of createInterface({ input: process.stdin })) {
  const result = await client.callTool(JSON.parse(line));
  const text = result.isError ? result.content[0].text : JSON.stringify(result.structuredContent);
  console.log(`${result.isError ? "refused" : "done"} ${text.replaceAll("\n", " ")}`);
}
await client.close();
