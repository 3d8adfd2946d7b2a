// Usage: node oauth.mjs URL. Connects with OAuth, calls a tool, spoils its access token, and calls the tool again.
// It prints each authorization URL and each result on a line, and reads the redirect that follows consent.
import { createInterface } from "node:readline/promises";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const url = new URL(process.argv[2]);
const redirectUrl = "http://localhost:8090/callback";
/** @type {{client?: object, tokens?: {access_token: string}, verifier?: string}} */
const saved = {};
/** @type {import("@modelcontextprotocol/sdk/client/auth.js").OAuthClientProvider} */
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript", redirect_uris: [redirectUrl], token_endpoint_auth_method: "client_secret_post" },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  redirectToAuthorization: (address) => console.log(address.href),
};

const client = new Client({ name: "test", version: "1" });
const first = new StreamableHTTPClientTransport(url, { authProvider });
await client.connect(first).catch((error) => {
  if (!(error instanceof UnauthorizedError)) throw error;
});
const input = createInterface({ input: process.stdin });
await first.finishAuth(new URL(await input.question("")).searchParams.get("code"));
input.close();

await client.connect(new StreamableHTTPClientTransport(url, { authProvider }));
console.log(JSON.stringify((await client.callTool({ name: "list_categories" })).structuredContent));
saved.tokens.access_token += "x";
console.log(JSON.stringify((await client.callTool({ name: "list_categories" })).structuredContent));
await client.close();
