"""Downloads an address that a model chose, provided that it is public."""

import asyncio
import ipaddress
import socket
from collections.abc import Callable
from dataclasses import dataclass

import httpx2

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

MAX_BYTES = 20 * 2**20
MAX_REDIRECTS = 5
SECONDS = 30
GLOBAL_UNICAST = ipaddress.IPv6Network("2000::/3")
# Azure serves its machines' agents from a public-looking address; the other is reserved for protocols.
PLATFORM_NETWORKS = (ipaddress.IPv4Network("168.63.129.16/32"), ipaddress.IPv4Network("192.0.0.0/24"))


class WebError(Exception):
    """A search or a download that did not work. The message is for the model."""


@dataclass(frozen=True)
class Download:
    content: bytes
    media_type: str
    encoding: str


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        # Mapped, translated and tunnelled addresses can each stand for a private IPv4 address.
        return address in GLOBAL_UNICAST and address.is_global and not (address.sixtofour or address.teredo)
    platform = any(address in network for network in PLATFORM_NETWORKS)
    return address.is_global and not address.is_multicast and not platform


async def download(url: str, *, allowed: Callable[[Address], bool] = is_public) -> Download:
    try:
        async with asyncio.timeout(SECONDS):
            target = httpx2.URL(url)
            for _ in range(MAX_REDIRECTS + 1):
                result = await _get(target, await _checked_address(target, allowed))
                if isinstance(result, Download):
                    return result
                target = target.join(result)
    except TimeoutError:
        raise WebError(f"The page did not arrive within {SECONDS} s.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, OverflowError) as error:
        raise WebError(f"The page could not be fetched: {error}") from error
    raise WebError("The page redirects too often.")


async def _checked_address(url: httpx2.URL, allowed: Callable[[Address], bool]) -> Address:
    if url.scheme not in ("http", "https") or not url.host:
        raise WebError("Only http and https addresses can be read.")
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    if not all(map(allowed, addresses)):
        raise WebError(f"Refused: {url.host} is not a public address.")
    # A host without IPv6 is far commoner than one without IPv4.
    return min(addresses, key=lambda address: address.version)


async def _get(url: httpx2.URL, address: Address) -> Download | str:
    """The content, or where a redirect points. It connects to the very address that was checked."""
    async with (
        # No proxy from the environment, but its trusted certificates.
        httpx2.AsyncClient(trust_env=False, verify=httpx2.create_ssl_context(), timeout=None) as client,
        client.stream(
            "GET",
            url.copy_with(host=str(address)),
            # Compressed content could grow past the limit before it is counted.
            headers={"Host": url.netloc.decode(), "User-Agent": "Benchsmith", "Accept-Encoding": "identity"},
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response,
    ):
        if response.has_redirect_location:
            return response.headers["location"]
        if not response.is_success:
            raise WebError(f"The page answered HTTP {response.status_code}.")
        if response.headers.get("content-encoding", "identity") != "identity":
            raise WebError("The page is only served compressed.")
        content = bytearray()
        async for chunk in response.aiter_raw():
            content += chunk
            if len(content) > MAX_BYTES:
                raise WebError(f"The page is larger than {MAX_BYTES // 2**20} MB.")
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        return Download(bytes(content), media_type, response.encoding or "utf-8")
