"""The server runs code, so every request passes this guard before it reaches Dash."""

import ipaddress
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.utils import redirect


@dataclass(frozen=True)
class Access:
    """Who may use a server.

    `launch_token` works once. It is what the browser's command line gets, since other users of
    the machine can read that.
    """

    token: str
    port: int
    launch_token: str = ""
    prefix: str = "/"
    allowed_hosts: tuple[str, ...] = ()

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, so each server needs its own name."""
        return f"inspector-{self.port}"


class Guard:
    """WSGI middleware: checks Host, Origin and token, and takes off a proxy's path prefix."""

    def __init__(
        self, application: WSGIApplication, access: Access, script_hashes: Sequence[str] = ()
    ) -> None:
        self._application = application
        self._access = access
        self._headers = _security_headers(script_hashes)
        self._unused_tokens = [access.launch_token] if access.launch_token else []

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        def start_with_headers(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start(status, [*headers, *self._headers], *rest)

        request = Request(environ, shallow=True)
        application = self._refusal(request) or self._sign_in(request) or self._application
        path = environ.get("PATH_INFO", "")
        if path.startswith(self._access.prefix):
            environ["PATH_INFO"] = path[len(self._access.prefix) - 1 :]
        return application(environ, start_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        host = request.headers.get("Host", "")
        if not self._is_own_host(host):
            return _forbidden(
                f"This server does not answer to the name {host!r}. "
                "If that name is yours, add it to serve.allowed_hosts."
            )
        if not self._is_own_origin(request, host):
            return _forbidden(
                "This request came from another site. "
                "Behind a proxy, add the proxy's name to serve.allowed_hosts."
            )
        cookie = request.cookies.get(self._access.cookie, "")
        offered = request.args.get("token", "") if request.method == "GET" else ""
        if _same(cookie, self._access.token) or self._accepts(offered):
            return None
        return _forbidden("Open the link that `inspector` printed when it started. It has a token.")

    def _accepts(self, token: str) -> bool:
        if any(_same(token, unused) for unused in self._unused_tokens):
            self._unused_tokens.clear()
            return True
        return _same(token, self._access.token)

    def _sign_in(self, request: Request) -> Response | None:
        """Swap the token for a cookie, so that it is in no link that the user copies."""
        prefix = self._access.prefix
        if "token" not in request.args and request.path + "/" != prefix:
            return None
        page = (request.path + "/").removeprefix(prefix).strip("/")
        query = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
        response = redirect(prefix + (page if page.isalpha() else "") + (query and f"?{query}"))
        response.set_cookie(
            self._access.cookie, self._access.token, path=prefix, httponly=True, samesite="Lax"
        )
        return response

    def _is_own_host(self, host: str) -> bool:
        """A stranger's name can be made to point here (DNS rebinding); a bare address cannot."""
        name = _host_name(host)
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return name == "localhost" or name in map(_host_name, self._access.allowed_hosts)
        return True

    def _is_own_origin(self, request: Request, host: str) -> bool:
        # Another port of this host counts as the same site, so its requests carry our cookie.
        foreign = request.headers.get("Sec-Fetch-Site") in ("same-site", "cross-site")
        followed_link = request.method == "GET" and (
            request.headers.get("Sec-Fetch-Dest") == "document"
        )
        if foreign and not followed_link:
            return False
        origin = request.headers.get("Origin")
        if origin is None:
            return True
        address = origin.partition("://")[2].lower()
        return address == host.lower() or address in self._access.allowed_hosts


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _same(offered: str, token: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), token.encode())


def _forbidden(message: str) -> Response:
    return Response(message + "\n", status=403, mimetype="text/plain")


def _security_headers(script_hashes: Sequence[str]) -> list[tuple[str, str]]:
    policy = [
        "default-src 'self'",
        " ".join(["script-src 'self'", *script_hashes]),
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
    return [
        ("Content-Security-Policy", "; ".join(policy)),
        ("X-Frame-Options", "DENY"),
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "same-origin"),
    ]
