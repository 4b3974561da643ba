// An agent on the official MCP client: asks for a small and a large refund, and prints the answers.
import { URL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, login, ticket] = process.argv.slice(2);
const client = new Client({ name: "test-agent", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${login}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
await client.ping();

const { tools } = await client.listTools();
const results = [];
for (const [name, given] of [
  ["orders", {}],
  ["choose_intent", { intent: "refund" }],
  ["orders", {}],
  ["refund", { order: "1043", amount: 640 }],
]) {
  results.push(await client.callTool({ name, arguments: { ticket, ...given } }));
}
await client.close();
console.log(JSON.stringify({ tools, results }));
