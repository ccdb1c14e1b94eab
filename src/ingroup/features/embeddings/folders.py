"""Finding a pretrained encoder's files, in a folder or on the Hugging Face Hub."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from ingroup.errors import IngroupError, require
from ingroup.text.languages import languages

HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
SHORT_NAME = re.compile(r"(all|paraphrase(-multilingual)?)-(MiniLM-L6|MiniLM-L12|mpnet-base)-v2")
CARD, MODULES, CONFIG, POOLING = "README.md", "modules.json", "config.json", "1_Pooling/config.json"
OPTIONS, PROMPTS = "sentence_bert_config.json", "config_sentence_transformers.json"
TOKENIZER, TOKENIZER_CONFIG, WEIGHTS = "tokenizer.json", "tokenizer_config.json", "model.safetensors"
SMALL_FILES = (MODULES, CONFIG, POOLING, OPTIONS, PROMPTS, CARD, TOKENIZER_CONFIG, "special_tokens_map.json")
OLDER_TOKENIZERS = ("vocab.txt", "vocab.json", "merges.txt", "sentencepiece.bpe.model", "spiece.model")


def locate(name: str) -> str:
    """A folder's full path, or a name on the Hub. What looks like a path is never tried as a name."""
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return str(folder.resolve())
    if SHORT_NAME.fullmatch(name):
        return f"sentence-transformers/{name}"
    if HUB_NAME.fullmatch(name) and not folder.parent.exists():
        return name
    raise IngroupError(
        f"There is no encoder folder {name!r}. Check the path, or give a name on the Hugging Face Hub as OWNER/NAME."
    )


def local_folder(place: str) -> Path:
    """The folder of what `locate` gives. The network is used only for a name that is not yet on disk."""
    folder = Path(place) if Path(place).is_dir() else fetch(place)
    if not folder or not any((folder / name).is_file() for name in (MODULES, CONFIG)):
        raise FileNotFoundError(f"It has no {CONFIG}.")
    return folder


def fetch(name: str) -> Path | None:
    hub = require("huggingface_hub", "semantic")
    if hub.try_to_load_from_cache(name, WEIGHTS) is None:  # neither here, nor known not to exist
        for file in SMALL_FILES + (() if download(name, TOKENIZER) else OLDER_TOKENIZERS):
            download(name, file)
        download(name, WEIGHTS)  # last, so that a download that was cut short is not taken for a whole one
    paths = (hub.try_to_load_from_cache(name, file) for file in (MODULES, CONFIG))
    return next((Path(path).parent for path in paths if isinstance(path, str)), None)


def download(name: str, file: str) -> bool:
    """False if the encoder has no such file. For a mirror of the Hub, that is only the cause of the error."""
    hub = require("huggingface_hub", "semantic")
    try:
        return bool(hub.hf_hub_download(name, file))
    except hub.errors.EntryNotFoundError as error:
        status = getattr(getattr(error.__cause__, "response", None), "status_code", None)
        if isinstance(error, hub.errors.RemoteEntryNotFoundError) or status == 404:
            return False
        raise


def read_json(path: Path) -> Any:
    """An absent file counts as an empty one."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


def listed_languages(folder: Path) -> list[str]:
    """The languages that an encoder's model card lists and that ingroup can recognise."""
    card = folder / CARD
    metadata = (require("huggingface_hub", "semantic").metadata_load(card) if card.is_file() else None) or {}
    tags = [np.ravel(metadata.get(key) or []).tolist() for key in ("language", "language_bcp47")]
    listed = {str(tag).partition("-")[0] for tag in tags[0] + tags[1]}
    return [code for code in languages() if code in listed or (code == "no" and "nb" in listed)]
