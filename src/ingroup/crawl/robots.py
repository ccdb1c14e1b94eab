"""What a site's robots.txt allows, by RFC 9309."""

import re
from dataclasses import dataclass

from protego import Protego

from ingroup.crawl.fetching import NAME, ROBOTS_BYTES
from ingroup.crawl.visits import Visit
from ingroup.readers.encodings import decode
from ingroup.readers.streams import Unreadable

LIFETIME = 24 * 3600
AGENT = re.compile(r"(user-agent[ \t]*:[ \t]*)([\w-]+)[^\r\n]*", re.IGNORECASE)


@dataclass(frozen=True)
class Robots:
    time: float
    rules: Protego
    fault: str | None = None  # it could not be read, and so everything is forbidden

    @classmethod
    def of(cls, visit: Visit) -> "Robots":
        reply, text, fault = visit.reply, "", visit.fault
        if reply and (reply.status == 429 or reply.status >= 500):
            fault = f"robots.txt gave HTTP {reply.status}"
        elif reply and reply.status < 300:
            try:
                text = decode(reply.content()[:ROBOTS_BYTES], "utf-8")
            except Unreadable:
                fault = "robots.txt is damaged"
            if reply.truncated in ("disconnect", "time"):
                fault = "robots.txt broke off"
        return cls(visit.time, Protego.parse(AGENT.sub(whole_name, text)), fault)

    def refusal(self, url: str) -> str | None:
        return self.fault or (None if self.rules.can_fetch(url, NAME) else "robots.txt forbids it")

    @property
    def delay(self) -> float:
        return self.rules.crawl_delay(NAME) or 0.0


def whole_name(line: re.Match[str]) -> str:
    """Protego would take the rules for "in" as ours, and not those for "ingroup/1.0"."""
    return line[1] + (NAME if line[2].lower() == NAME else "another")
