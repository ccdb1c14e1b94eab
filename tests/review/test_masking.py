"""What a report hides, and what it must leave."""

import tomllib
from pathlib import Path

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingroup.review.highlight import runs
from ingroup.review.report.citations import Citations
from ingroup.review.report.masking import mask, mask_pieces

CASES = tomllib.loads(Path(__file__).with_name("masking_cases.toml").read_text("utf-8"))
UNCHANGED = CASES.pop("unchanged")["texts"]


def quoted(text):
    return "".join(run.text for run in runs(text, mask_pieces(text, 0, len(text)), 0, len(text)))


def cited(site=None, url=None, id=None, source="posts.csv:3"):
    page = {"site": site, "url": url, "id": id, "source": source, "digest": "0"}
    return Citations({site: 7}, [page]).page(page)


@pytest.mark.parametrize(("text", "shown"), [case for cases in CASES.values() for case in cases.items()])
def test_what_is_masked(text, shown):
    assert quoted(text) == shown


@pytest.mark.parametrize("text", UNCHANGED)
def test_what_is_left(text):
    assert quoted(text) == mask(text) == text


@pytest.mark.parametrize("form", ["INTERNATIONAL", "E164", "NATIONAL"])
def test_a_mobile_number_of_every_country_is_masked(form):
    for region in phonenumbers.SUPPORTED_REGIONS:
        if number := phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE):
            written = phonenumbers.format_number(number, getattr(phonenumbers.PhoneNumberFormat, form))
            if sum(map(str.isdigit, written)) >= 7:
                assert quoted(f"Call me on {written}, please.") == "Call me on [phone], please.", region


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.characters(categories=["Lo", "Ll", "Lu"]), st.sampled_from(["t.me/", "@", "patreon.com/", "tg://x?d="]))
def test_a_handle_is_masked_after_a_letter_of_any_script(letter, prefix):
    assert "dial_keeper" not in quoted(f"{letter}{prefix}dial_keeper{letter}")


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("saved in /home/ada/notes.txt and C:\\Users\\ada\\notes.txt", "saved in notes.txt and notes.txt"),
        ("see /srv/Project Night Jar/raw data/a b.csv, line 3", "see a b.csv, line 3"),
        ("see nightjar/raw/posts.csv and nightjar\\posts.csv", "see posts.csv and posts.csv"),
        ("see Project Nightjar/raw data/posts.csv:3", "see [folder]/posts.csv:3"),
        ("the same as op night jar/posts.csv, not owl/posts.csv", "the same as [folder]/posts.csv, not posts.csv"),
        ("он в ночной сторож/posts.csv", "он в [folder]/posts.csv"),
        ("see D:\\cases\\night jar for more", "see [folder] for more"),
        ('in "night jar/posts.csv"', 'in "posts.csv"'),
        ("in ./nightjar/a.csv, ../night jar/b.csv or ~/nightjar", "in a.csv, b.csv or [folder]"),
        ("on \\\\server\\night jar\\a.csv or //server/nightjar/a.csv", "on a.csv or a.csv"),
        ("under D:\\Cases\\Night Jar. Ask Bo.", "under [folder]. Ask Bo."),
        ("from s3://nightjar/raw/a.csv and file:///opt/night%20jar/a.csv", "from a.csv and a.csv"),
        ("see data/nightjar/ and look in cases/nightjar/raw.", "see [folder] and look in [folder]."),
        ("文件在/home/ada/a.csv", "文件在a.csv"),
        *[(same, same) for same in ("he/she said so in a.txt", "a.example/news/1.html", "https://a.example/b/c.html")],
        *[
            (same, same)
            for same in ("from /pol/ and/or /an/", "intfloat/e5-small-v2 (MIT)", "he/she/they, in 21/06/2024")
        ],
    ],
)
def test_folders_in_a_note(note, shown):
    assert mask(note) == shown


@pytest.mark.parametrize(
    "folder",
    [
        *("/home/ada/", "~/ada/", "../../ada/", "./../../home/ada/", "ada/", "night jar/raw data/", "ada\\raw\\"),
        *("C:\\Users\\ada b\\", "\\\\server\\ada\\", "file:///home/ada/", "sftp://host.example/ada/", "zip::/ada/"),
        "crawl 2024-06-21T12:00/",
    ],
)
def test_a_citation_has_no_folder(folder):
    assert cited(id=f"{folder}page.html", source=f"{folder}posts.csv:3") == ("page.html", "posts.csv:3")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("https://a.example/posts.csv?signature=a/b:3", "posts.csv:3"),
        ("ada/crawl.wacz:archive/data.warc.gz:2025550143", "crawl.wacz:data.warc.gz:2025550143"),
        ("ada/posts.xlsx:Sheet2:17", "posts.xlsx:Sheet2:17"),
        ("crawl-20240621120000-00012.warc.gz:1", "crawl-20240621120000-00012.warc.gz:1"),
    ],
)
def test_a_source_keeps_its_place(source, shown):
    assert cited(source=source) == (shown, shown)


@pytest.mark.parametrize(
    ("site", "address"),
    [
        ("t.me/league", "https://t.me/s/League/2025550143"),
        ("t.me/league", "https://web.archive.org/web/20240621120000/https://telegram.me/league/5"),
        ("league", "https://t.me/league/5"),
        ("Dials (t.me/c/2025550143)", "https://t.me/c/2025550143/5"),
        ("x.com/league", "https://mobile.twitter.com/League/status/1234567890123456789"),
        ("vk.com/club12", "https://vk.com/wall-12_3"),
        ("league.substack.com", "https://league.substack.com/p/noon"),
        ("facebook.com/groups/2025550143", "https://www.facebook.com/groups/2025550143/posts/2025550144"),
        ("a.example/~league", "http://a.example/~league/noon.html"),
        ("a.example", "https://a.example/2024/06/21/0123456789-noon?p=2025550143"),
        ("a.example", "a.example/threads/1.html"),
        ("a.example", "https://a.example/noon_rising"),
        *[("a", name) for name in ("2025550143", "07700900123", "123/45", "t3_2025550143", "-1002025550143")],
    ],
)
def test_a_page_on_a_named_site_is_cited_as_it_is(site, address):
    assert (Citations({}, []).site(site), cited(site, address).address) == (site, address)


@pytest.mark.parametrize(
    ("site", "named", "address", "shown"),
    [
        (
            "dials.example/@keeper",
            "dials.example/[site 7]",
            "https://dials.example/@Keeper/12",
            "https://dials.example/[site 7]/12",
        ),
        (
            "reddit.com/user/keeper",
            "reddit.com/[site 7]",
            "https://reddit.com/u/keeper/c/1",
            "https://reddit.com/[site 7]/c/1",
        ),
        ("medium.com/@keeper", "medium.com/[site 7]", "https://keeper.medium.com/a", "https://[site 7].medium.com/a"),
        ("@keeper", "[site 7]", "keeper_12", "[site 7]_12"),
        ("keeper@league.example", "[site 7]", "12", "12"),
        ("+44 7700 900123", "[site 7]", "12", "12"),
        ("Ask @keeper (t.me/c/5)", "Ask [site 7] (t.me/c/5)", "5/12", "5/12"),
        ("night jar/posts.csv", "[site 7]", "12", "12"),
        ("tweets", "tweets", "https://x.com/keeper/status/12", "https://x.com/[profile]/status/12"),
        ("a.example", "a.example", "https://a.example/?to=jo%40b.example", "https://a.example/?to=[e-mail]"),
    ],
)
def test_a_masked_site_has_its_pseudonym_in_its_addresses(site, named, address, shown):
    page = {"site": site, "url": address, "id": None, "source": None, "digest": "0"}
    citations = Citations({site: 7, "t.me/c/5": 7}, [page])
    assert (citations.site(site), citations.page(page).address) == (named, shown)


def test_a_note_may_cite_any_page_of_a_scanned_site():
    note = "As in https://www.a.example/manifesto, and he is b.example/keeper"
    assert Citations({"a.example": 1}, []).note(note) == note.replace("keeper", "[name]")


def test_files_of_one_name_are_told_apart():
    sources = ["jan/posts.csv:3", "feb/posts.csv:3", "jan/posts.csv:4", "jan/more.csv:1"]
    pages = [{"site": None, "url": None, "id": source, "source": source, "digest": "0"} for source in sources]
    citations = Citations({}, pages)
    shown = [citations.page(page).source for page in pages]
    assert shown == ["[folder 1]/posts.csv:3", "[folder 2]/posts.csv:3", "[folder 1]/posts.csv:4", "more.csv:1"]
    assert [row[:2] for row in citations.key] == list(zip(shown, sources, strict=True))
