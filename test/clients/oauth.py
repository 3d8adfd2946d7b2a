"""Usage: python oauth.py URL. Connects with OAuth, calls a tool, lets its access token expire, and calls the tool again.

It prints each authorization URL and each result on a line, and reads the redirect that follows consent.
"""

import asyncio
import json
import sys
from urllib.parse import parse_qsl, urlparse

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientInformationFull, OAuthClientMetadata, OAuthToken


class Memory:
    tokens: OAuthToken | None = None
    client: OAuthClientInformationFull | None = None

    async def get_tokens(self) -> OAuthToken | None:
        return self.tokens

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self.tokens = tokens

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return self.client

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self.client = client_info


async def open_browser(address: str) -> None:
    print(address, flush=True)


async def read_redirect() -> AuthorizationCodeResult:
    return AuthorizationCodeResult(**dict(parse_qsl(urlparse(input()).query)))


async def main(url: str) -> None:
    metadata = OAuthClientMetadata(client_name="Python", redirect_uris=["http://localhost:8090/callback"])
    provider = OAuthClientProvider(url, metadata, Memory(), open_browser, read_redirect)
    async with httpx2.AsyncClient(auth=provider) as http, Client(streamable_http_client(url, http_client=http)) as client:
        for _ in range(2):
            result = await client.call_tool("list_categories", {})
            print(json.dumps(result.structured_content), flush=True)
            provider.context.token_expiry_time = 1


asyncio.run(main(sys.argv[1]))
