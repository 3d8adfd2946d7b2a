// Usage: node call.mjs CONFIGURATION CALLS. Makes each tool call in the JSON list
// on the first of the configuration's `mcpServers`, and prints the list of results.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [configuration, calls] = process.argv.slice(2);
/** @type {{url: string, headers?: Record<string, string>}[]} */
const [{ url, headers }] = Object.values(JSON.parse(configuration).mcpServers);

const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
// The client checks results only against the schemas that it has listed.
await client.listTools();

const results = [];
for (const call of JSON.parse(calls)) {
  results.push(await client.callTool(call));
}
console.log(JSON.stringify(results));
await client.close();
