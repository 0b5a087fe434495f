"""Middleware around the whole server: pages, websocket, media and API."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# An image in a document or an answer would otherwise load with no click, and could carry text away in its address.
_POLICY = "img-src 'self' data: blob:; media-src 'self' data: blob:; frame-ancestors 'self'"


class Guard:
    """Keeps web pages that the user happens to visit from reaching the app through the user's own browser."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refusal := _refusal(Headers(scope=scope)):
            response = JSONResponse({"detail": refusal}, 403) if scope["type"] == "http" else WebSocketClose(1008)
            return await response(scope, receive, send)

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Content-Security-Policy", _POLICY)
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        return await self._app(scope, receive, send_with_policy)


def _refusal(headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _is_direct(host):
        return "This server answers only under localhost or its IP address."
    if origin is not None and origin.partition("://")[2] != host:
        return "Requests from other sites are refused."
    return None


def _is_direct(host: str) -> bool:
    """Only a name can be rebound to this machine by somebody else's DNS."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
