import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import seeded

from ingroup.readers import site_of
from ingroup.readers.hosts import sites_of

SITES = {
    "moth.example": """
        https://WWW.Moth.example:8080/a?b#c moth.example/a http://ann:secret@moth.example./ //m.moth.example
        https://www2.moth.example https://amp.moth.example/a https://mobile.moth.example https://ｍｏｔｈ.example/
        https://moth.example/users/ann https://moth.example?to=ann@lamp.example
        https://moth.example/web/20200101000000/http://lamp.example/
        https://web.archive.org/web/2020/http://moth.example/a
        http://web.archive.org/web/20200101000000id_/https://www.moth.example:80/a
        https://web.archive.org/web/20200101000000if_/moth.example https://web.archive.org/web/*/moth.example/*
        https://web.archive.org/web/2020/http:/moth.example/a https://web.archive.org/web/http://moth.example
        https://web.archive.org/web/2020/https%3A%2F%2Fmoth.example%2Fa
        https://web.archive.org/web/2020/https://archive.ph/20190101000000/http://moth.example/
        https://wayback.archive-it.org/1234/20200101000000/http://moth.example/
        https://archive.ph/2020.01.01-120000/https://moth.example/ https://archive.is/newest/moth.example/a
        https://archive.today/o/AbCd1/https://moth.example/ https://archive.md/https://moth.example/
        https://webarchive.nationalarchives.gov.uk/ukgwa/20200101000000mp_/http://moth.example/
        https://www.webarchive.org.uk/wayback/archive/20200101000000/http://moth.example/
        https://webarchive.loc.gov/all/20200101000000/http://moth.example/
        https://arquivo.pt/wayback/2020/http://moth.example/ http://localhost:8080/may/20200101000000/moth.example
        https://webcache.googleusercontent.com/search?q=cache:AbCdEfGh_123:https://moth.example/a+&cd=1
        https://webcache.googleusercontent.com/search?hl=en&q=cache%3Amoth.example%2Fa
        https://translate.google.com/translate?sl=auto&u=https%3A%2F%2Fmoth.example%2Fa
        https://web.archive.org/web/*/moth.example* https://moth.example\\@lamp.example/ https://touch.moth.example/
        https://timetravel.mementoweb.org/memento/2020/http://moth.example/
        https://warp.ndl.go.jp/info:ndljp/pid/123/moth.example/a
        https://www-moth-example.translate.goog/a?_x_tr_sl=auto
        https://moth-example.cdn.ampproject.org/c/s/moth.example/a https://www.google.co.uk/amp/s/amp.moth.example/a
    """,
    "night-moth.example": "https://night--moth-example.translate.goog/",
    "web.archive.org": "https://web.archive.org/ https://web.archive.org/web/ https://web.archive.org/web/2020/",
    "web.archive.org.moth.example": "https://web.archive.org.moth.example/web/2020/http://lamp.example/",
    "moth.gov": "https://moth.gov/news/20200101000000/index.html",
    "archive.today": "https://archive.ph/AbCd1 https://archive.is/12345",
    "en.moth.example": "https://en.m.moth.example/a https://m.en.moth.example/a",
    "mobile.de": "https://www.mobile.de/ https://m.mobile.de/",
    "amp.co.uk": "https://amp.co.uk/",
    "[::1]": "http://[::1]:80/",
    "moth.example/~ann": "http://www.moth.example/~Ann/a.html http://moth.example/%7Eann",
    "moth.example/@ann": """
        https://moth.example/@Ann/1 https://moth.example/users/ann/statuses/1/activity
        https://lamp.example/@ann@moth.example/2
    """,
    "t.me": "https://t.me/ https://t.me/share/url?url=a",
    "not.me": "https://not.me/moths",
    "t.me/moths": """
        https://t.me/s/Moths/12 https://telegram.me/moths?x https://telegram.dog/moths https://moths.t.me
        https://web.archive.org/web/2020/https://t.me/s/moths https://t-me.translate.goog/s/moths
    """,
    "t.me/c/123": "https://t.me/c/123/4 https://t.me/c/-100123",
    "t.me/joinchat/abc": "https://t.me/+abc https://t.me/joinchat/abc",
    "reddit.com/r/moths": "https://old.reddit.com/r/Moths/comments/1 https://np.reddit.com/r/moths.json",
    "reddit.com/user/ann": "https://reddit.com/u/ann https://www.reddit.com/r/u_ann/comments/1",
    "youtube.com/@moths": "https://m.youtube.com/@Moths/videos",
    "youtube.com/@моль": "https://youtube.com/@%D0%9C%D0%BE%D0%BB%D1%8C https://youtube.com/@Моль",
    "youtube.com": "https://www.youtube.com/watch?v=1 https://youtu.be/1",
    "x.com": "https://x.com/i/status/1 https://twitter.com/search?q=a",
    "x.com/ann": "https://mobile.twitter.com/Ann/status/1 https://twitter.com/#!/ann https://nitter.net/ann",
    "x.com/i/user/12": "https://twitter.com/intent/user?user_id=12",
    "facebook.com/12": """
        https://m.facebook.com/profile.php?id=12 https://de-de.facebook.com/people/Ann/12/
        https://facebook.com/permalink.php?story_fbid=3&id=12
    """,
    "facebook.com": "https://facebook.com/photo.php?fbid=1 https://facebook.com/watch/?v=1",
    "facebook.com/groups/1": "https://www.facebook.com/groups/1/posts/2",
    "instagram.com/ann": "https://instagram.com/stories/ann/1 https://www.instagram.com/ann/p/1",
    "vk.com/club12": """
        https://vk.com/wall-12_3 https://m.vk.com/wall-12_4?reply=5 https://vk.ru/public12 https://vk.com/topic-12_6
        https://vk.com/feed?w=wall-12_7 https://vk.com/story-12_8 https://vk.com/podcast-12_9
    """,
    "vk.com/id12": "https://vk.com/wall12_3 https://vk.com/photo12_4 https://vk.com/story12_5",
    "vk.com/moths": "https://vk.com/moths?w=wall-12_3 https://vk.com/@moths-the-lamp",
    "vk.com/club12moths": "",
    "bsky.app/profile/did:plc:a": "at://did:plc:a/app.bsky.feed.post/1 https://bsky.app/profile/did:plc:a/post/1",
    "discord.com/channels/1/2": "https://discordapp.com/channels/1/2/3",
    "boards.4chan.org/an": "https://boards.4channel.org/an/thread/1 https://archive.4plebs.org/an/thread/1/",
    "threads.com/@ann": "https://www.threads.net/@ann/post/1 https://www.threads.com/@ann",
    "gettr.com/user/ann": "https://gettr.com/user/Ann/comments",
    "gettr.com": "https://gettr.com/post/p1",
    "gab.com/ann": "https://gab.ai/Ann/posts/1",
    "sites.google.com/view/moths": "https://sites.google.com/view/moths/home https://sites.google.com/u/0/view/moths",
    "moths.substack.com": "https://open.substack.com/pub/moths/p/lamp https://moths.substack.com/p/lamp",
    "moths.tumblr.com": "https://www.tumblr.com/moths/1 https://tumblr.com/blog/view/moths/1",
    "moths.blogspot.com": "http://moths.blogspot.co.uk/a http://www.moths.blogspot.de/?m=1",
    "medium.com/@ann": "https://ann.medium.com/lamp-1 https://medium.com/@ann/lamp-1",
    "moths.wordpress.com": "https://moths.files.wordpress.com/2020/a.pdf",
    "groups.io/g/moths": "https://groups.io/g/Moths/message/1",
    "quora.com/profile/ann": "https://www.quora.com/profile/Ann/answers",
    "steemit.com/@ann": "https://steemit.com/night/@ann/lamp https://steemit.com/@ann",
    "github.com/ann": "https://github.com/Ann/moths",
    "geocities.com/athens/forum/1234": "http://www.oocities.org/Athens/Forum/1234/a.html",
}
URLS = [url for urls in SITES.values() for url in urls.split()]


@pytest.mark.parametrize("site", SITES)
def test_a_source_has_one_name_which_is_its_own_site(site):
    urls = [site, *SITES[site].split()]
    assert {url: site_of(url) for url in urls} == dict.fromkeys(urls, site)
    assert sites_of(pl.Series(urls)).to_list() == [site] * len(urls)


def test_a_name_in_any_script_is_given_in_punycode():
    name = "моль.example".encode("idna").decode()
    urls = ["http://МОЛЬ.example/a", f"http://www.{name.upper()}/", "http://%D0%BC%D0%BE%D0%BB%D1%8C.example"]
    assert sites_of(pl.Series(urls)).to_list() == [name] * 3


def test_an_address_with_no_host_has_no_site():
    urls = ["urn:uuid:1", "file:///a.html", "", None, "/a", "https://"]
    assert [*map(site_of, urls), *sites_of(pl.Series(urls))] == [None] * 12


@seeded
@given(st.lists(st.tuples(st.sampled_from(URLS), st.integers(0, 90), st.sampled_from([*URLS, *"/?#.@:{ ", ""]))))
def test_a_column_gets_the_sites_that_its_rows_would(parts):
    urls = [url[:cut] + rest for url, cut, rest in parts]
    assert sites_of(pl.Series(urls, dtype=pl.String)).to_list() == list(map(site_of, urls))
