import os


def use_one_thread() -> None:
    """Cores are shared out by process. It must come before polars is imported."""
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
