"""Finding more sites from a few seeds, by following the links of the most militant pages first."""

from ingroup.errors import require

require("scrapy", "crawl")

from ingroup.crawl.run import Crawl, find_sites  # noqa: E402

__all__ = ["Crawl", "find_sites"]
