import os


def use_one_thread() -> None:
    """Limit polars to one thread, since cores are shared out by process. Call it before polars is imported."""
    os.environ.setdefault("POLARS_MAX_THREADS", "1")
