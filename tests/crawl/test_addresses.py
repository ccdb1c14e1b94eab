"""The rules on URLs and addresses as pure functions, and reading seeds. Nothing here connects or looks up a name."""

import pytest
import xlsxwriter
from needs import need

need("scrapy")

from ingroup.crawl.addresses import domain_of, is_plainly_private, is_public, web_url  # noqa: E402
from ingroup.crawl.seeds import Seeds  # noqa: E402
from ingroup.errors import IngroupError  # noqa: E402

PRIVATE = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
192.0.0.192 198.18.0.1 168.63.129.16 224.0.0.1 240.0.0.1 255.255.255.255 2130706433 0x7f000001 0177.0.0.1 127.1 0
:: ::1 0:0:0:0:0:0:0:1 fe80::1 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::127.0.0.1
64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1""".split()  # noqa: SIM905
PUBLIC = ["93.184.216.34", "172.32.0.1", "2a00:1450::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]


@pytest.mark.parametrize("address", PRIVATE + PUBLIC)
def test_only_public_addresses_pass(address):
    url = web_url(f"http://[{address}]/" if ":" in address else f"http://{address}/")
    assert is_public(address) == (address in PUBLIC)
    assert is_plainly_private(url) == (address in PRIVATE)


@pytest.mark.parametrize(
    "host",
    ["LOCALHOST.", "a.localhost", "intranet", "db.internal", "127.0.0.1.", "１２７。0。0。1", "a.example@10.0.0.1"],
)
def test_a_private_host_is_seen_through_its_spelling(host):
    assert is_plainly_private(web_url(f"http://{host}:8080/"))


def test_a_name_is_no_public_address():
    assert not is_public("news.example")
    assert not is_plainly_private("http://news.example/")


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("HTTP://Name:secret@News.Example:80/a/../b c?q=%E0#top", "http://news.example/b%20c?q=%E0"),
        ("https://bücher.example", "https://xn--bcher-kva.example/"),
        ("http://[2a00:1450:0::1]:81", "http://[2a00:1450::1]:81/"),
        *[(url, None) for url in ("file:///notes", "ftp://a.example/", "s3://a/b", "data:,a", "javascript:a()")],
        *[(url, None) for url in ("http://", "http://a.example:99999/", "http://%31%32%37.0.0.1/", "http://[::1")],
        ("http://a.example/" + "a" * 3000, None),
    ],
)
def test_web_url(written, url):
    assert web_url(written) == url


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("seeds.txt", "# mine\r\nhttp://a.example/Path,1\r\n\r\n  b.example  # a note\r\n", "utf-8-sig"),
        ("seeds", "url\nhxxp://a[.]example/Path,1\nb.example\nb.example", "utf-16"),
        ("seeds.csv", '"http://a.example/Path,1"\nb.example\n', "utf-8"),
        ("seeds.csv", 'First,"http://a.example/Path,1"\nSecond,b.example\n', "utf-8"),
        (
            "seeds.csv",
            "Seeds for May\nSite;URL ;seen at\nÉ;http://a.example/Path,1;c.example\nB;b.example;\n",
            "cp1252",
        ),
        ("seeds.csv", 'Name,Homepage\nA,"http://a.example/Path,1"\nB,b.example\n', "utf-8"),
        ("seeds.csv", 'Homepage\n"http://a.example/Path,1"\nb.example\n', "utf-8"),
        ("seeds.txt", "name\tdomain\nThe first\thttp://a.example/Path,1\nB\tb.example\n", "utf-8"),
        ("seeds.jsonl", '{"url": "http://a.example/Path,1"}\n{"url": "b.example"}\n', "utf-8"),
    ],
)
def test_seeds_as_people_bring_them(tmp_path, name, content, encoding):
    (path := tmp_path / name).write_bytes(content.encode(encoding))
    seeds = Seeds.of(path)
    assert [(seed.url, seed.guessed) for seed in seeds.links] == [
        ("http://a.example/Path,1", False),
        ("https://b.example/", True),
    ]
    assert not seeds.rejected


def test_seeds_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "seeds.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["Website", "a.example:8080/x"])
    assert [seed.url for seed in Seeds.of(path).links] == ["http://a.example:8080/x"]


def test_bad_seeds_are_named(tmp_path):
    (path := tmp_path / "seeds.txt").write_text("ftp://a.example\nb.example\nme@mail.example\n")
    assert Seeds.of(path).rejected == [f"{path}:1: 'ftp://a.example'", f"{path}:3: 'me@mail.example'"]
    for content in ("", "name,age\n", "nothing here"):
        (path := tmp_path / "seeds.csv").write_text(content)
        with pytest.raises(IngroupError, match="no http or https address"):
            Seeds.of(path)
    with pytest.raises(IngroupError, match="There is no file"):
        Seeds.of(tmp_path / "absent.txt")


@pytest.mark.parametrize(
    "content",
    [
        "a.example b.example\nc.example, # not d.example",
        "a.example, b.example; c.example",
        "a.example,b.example,c.example",
        'My seeds\n- a.example\n2. <https://b.example>\n* "c.example" seen on d.example',
    ],
)
def test_a_pasted_list_loses_no_seed(tmp_path, content):
    (path := tmp_path / "seeds.txt").write_text(content)
    seeds = Seeds.of(path)
    assert [seed.url for seed in seeds.links] == [f"https://{name}.example/" for name in "abc"]
    assert not seeds.rejected


def test_a_domain_is_the_registered_one():
    domains = {"a.b.moth.co.uk:8080": "moth.co.uk", "a.blogspot.com": "a.blogspot.com", "co.uk": "co.uk"}
    domains |= {host: host for host in ("127.0.0.1:81", "[::1]:81", "localhost:81")}
    assert {host: domain_of(host) for host in domains} == domains
