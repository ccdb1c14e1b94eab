"""Reading results back, and ranking their sites."""

from ingroup.scan.receipt import read_receipt
from ingroup.sites.ranking import rank_sites
from ingroup.sites.results import read_results

__all__ = ["rank_sites", "read_receipt", "read_results"]
