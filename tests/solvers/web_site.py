"""A small web site and search service on loopback."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        status, headers, body = self.server.pages.get(urlsplit(self.path).path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def page(body, media_type="text/html; charset=utf-8"):
    return 200, {"Content-Type": media_type}, body.encode() if isinstance(body, str) else body


def redirect(url):
    return 302, {"Location": url}, b""


def results(*hits):
    return {"/search": page(json.dumps({"results": hits}), "application/json")}


@contextlib.contextmanager
def site(pages, host="127.0.0.1", tls=None):
    with ThreadingHTTPServer((host, 0), Handler) as server:
        server.pages, server.visits, server.url = pages, [], f"http://{host}:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
