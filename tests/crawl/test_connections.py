"""Private addresses, certificates and proxies."""

import datetime
import socket
import ssl
import sys
from base64 import b64encode
from gzip import decompress

import pytest
from needs import need

from ingroup.errors import IngroupError, UsageError

need("scrapy")

pytestmark = pytest.mark.filterwarnings("ignore:No seed was flagged")


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "looks-public.example"])
def test_loopback_is_refused_however_it_is_reached(crawl, serve, page, output, host):
    server = serve({"/": page()})
    with pytest.raises(IngroupError, match=r"not assessed.*--allow-private"):
        crawl(f"http://{host}:{server.port}/", allow_private=False)
    assert (server.connections, list(output.parent.iterdir())) == (0, [])


def test_allow_private_lets_a_name_lead_to_loopback(crawl, serve, page):
    sites, _ = crawl(f"http://looks-public.example:{serve({'/': page()}).port}/")
    assert sites["looks-public.example"]["assessment"] == "assessed"


def test_links_redirects_and_robots_lead_to_no_private_address(crawl, serve, page, monkeypatch, looked_up):
    """The public web is played by a proxy of the environment, and the names under `direct.example` bypass it."""
    inner, web = serve(), serve()
    link, moved, robots = (f"http://{name}.direct.example:{inner.port}/" for name in ("link", "moved", "robots"))
    web.pages = {
        "http://seed.example/": page(
            link, inner.url, "/away", "http://b.example/", f"http://direct.example:{web.port}"
        ),
        "http://seed.example/away": lambda reply: reply.send(status=302, Location=moved),
        "http://b.example/robots.txt": lambda reply: reply.send(status=302, Location=robots),
    }
    monkeypatch.setenv("http_proxy", web.url)
    monkeypatch.setenv("no_proxy", "direct.example")
    sites, _ = crawl("http://seed.example/", allow_private=False)
    assert inner.connections == 0
    assert web.asked == ["http://seed.example/", "http://seed.example/away"]
    refused = {name for name, site in sites.items() if "private address" in (site["reason"] or "")}
    assert refused == {"link.direct.example", "moved.direct.example", "direct.example", "b.example", "127.0.0.1"}
    assert all(name.endswith("direct.example") for name in looked_up)


def test_a_proxy_gets_its_password_and_no_file_does(crawl, serve, page, output):
    web = serve({"http://seed.example/": page()})
    crawl("http://seed.example/", proxy=web.url.replace("//", "//me:secret@"))
    assert web.log[0][2]["Proxy-Authorization"] == f"Basic {b64encode(b'me:secret').decode()}"
    assert b"secret" not in decompress(output.read_bytes())


def test_a_failing_proxy_stops_the_crawl_and_costs_no_page(crawl, serve, page):
    web = serve({"http://seed.example/": lambda reply: reply.send(status=407)})
    with pytest.raises(UsageError, match="SOCKS"):
        crawl("http://seed.example/", proxy=web.url.replace("http", "socks5"))
    with pytest.raises(IngroupError, match="proxy wants a name and password"):
        crawl("http://seed.example/", proxy=web.url)
    with socket.socket() as deaf, pytest.raises(IngroupError, match="proxy cannot be reached"):
        deaf.bind(("127.0.0.1", 0))
        crawl("http://seed.example/", proxy=f"127.0.0.1:{deaf.getsockname()[1]}")
    web.pages["http://seed.example/"] = page()
    assert crawl("http://seed.example/", proxy=web.url)[0]["seed.example"]["assessment"] == "assessed"


def test_a_dead_site_is_not_assessed(crawl, serve, page):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        sites, _ = crawl(serve({"/": page()}).url, f"http://dead.example:{deaf.getsockname()[1]}")
    dead = sites["dead.example"]
    assert (dead["militancy"], dead["assessment"], dead["reason"]) == (
        None,
        "not assessed",
        "not fetched: no connection",
    )


@pytest.mark.skipif(sys.platform == "win32", reason="there, the event loop makes its own socket pair by listening")
def test_the_crawler_listens_on_no_port(crawl, serve, page, monkeypatch):
    server, listening = serve({"/": page()}), []
    monkeypatch.setattr(socket.socket, "listen", lambda self, *_: listening.append(self.getsockname()))
    crawl(server.url)
    assert not listening


def self_signed(name, path):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    now, day, pem = datetime.datetime.now(datetime.UTC), datetime.timedelta(1), serialization.Encoding.PEM
    draft = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    certificate = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False).sign(
        key, hashes.SHA256()
    )
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_certificates_are_checked(crawl, serve, page, tmp_path, monkeypatch):
    good = serve({"/": page()}, self_signed("good.example", tmp_path / "good.pem"))
    unknown = serve({"/": page()}, self_signed("unknown.example", tmp_path / "unknown.pem"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "good.pem"))
    ports = {"good.example": good.port, "misnamed.example": good.port, "unknown.example": unknown.port}
    sites, _ = crawl(*(f"https://{name}:{port}" for name, port in ports.items()))
    refused = "not fetched: its certificate is not trusted"
    assert [sites[name]["reason"] for name in ports] == [None, refused, refused]
    assert (good.asked, unknown.log) == (["/"], [])
