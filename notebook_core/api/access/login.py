"""The sign-in page. It is plain HTML, because no part of the app is served before the password is given."""

import re
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qs

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from notebook_core.api.access.cookies import LIFETIME_SECONDS, Cookies
from notebook_core.api.access.tries import TooManyTries, Tries

CHALLENGE = {"WWW-Authenticate": "Bearer", "Cache-Control": "no-store"}
TOO_MANY = "Too many wrong passwords from your address. Wait a few seconds, then try again."
_LONGEST_FORM = 16 * 1024
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


class Login:
    def __init__(self, cookies: Cookies, tries: Tries) -> None:
        self.cookies = cookies
        self.tries = tries
        self._page = Template(Path(__file__).with_name("login.html").read_text(encoding="utf-8"))

    def page(self, destination: str, problem: str = "", status: int = 401) -> Response:
        fields = {"destination": escape(destination), "problem": escape(problem), "invalid": str(bool(problem)).lower()}
        return HTMLResponse(self._page.substitute(fields), status, CHALLENGE)

    async def sign_in(self, request: Request) -> Response:
        form = await _form(request)
        destination = form.get("destination", "") if _OWN_PATH.fullmatch(form.get("destination", "")) else "/"
        try:
            right = await self.tries.is_right(form.get("password", "").strip().encode(), address_of(request))
        except TooManyTries:
            return self.page(destination, TOO_MANY, 429)
        if not right:
            return self.page(destination, "That password is wrong. Try again.")
        response = RedirectResponse(destination, 303)
        # Behind a proxy that ends TLS, only the browser's own Origin is sure to say https.
        schemes = (request.scope["scheme"], request.headers.get("x-forwarded-proto"), request.headers.get("origin"))
        secure = any((scheme or "").startswith("https") for scheme in schemes)
        response.set_cookie(self.cookies.name, self.cookies.issue(), LIFETIME_SECONDS, httponly=True, secure=secure)
        return response

    async def sign_out(self, request: Request) -> Response:
        await run_in_threadpool(self.cookies.revoke, request.cookies.get(self.cookies.name, ""))
        response = RedirectResponse("/", 303)
        response.delete_cookie(self.cookies.name, httponly=True)
        return response


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


async def _form(request: Request) -> dict[str, str]:
    """Anyone can post here, so only a little is read."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _LONGEST_FORM:
            return {}
    return {name: values[0] for name, values in parse_qs(body.decode(errors="replace")).items()}
