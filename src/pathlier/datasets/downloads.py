"""Downloading one file into the cache."""

import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import pooch
import requests

from pathlier.errors import PathlierError
from pathlier.progress import report_progress

_RETRIES = 2
_MEGABYTE = 2**20
# No file that we fetch is empty or begins with a tag.
_NOT_DATA = re.compile(rb"(\xef\xbb\xbf)?\s*(<|\Z)")


class _AbsentError(PathlierError):
    """The server has no such file, so trying again is no use."""


def download(url: str, mirror: str | None = None) -> Path:
    """The cached copy of a file, downloaded first if there is none. A broken download leaves nothing."""
    name = _cache_name(url)
    if not _is_data(_cache_folder() / name):
        (_cache_folder() / name).unlink(missing_ok=True)
    if mirror is not None:
        url = f"{mirror.rstrip('/')}/{name}"
    cache = pooch.create(
        _cache_folder(), "", registry={name: None}, urls={name: url}, retry_if_failed=_RETRIES
    )
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        return Path(cache.fetch(name, downloader=_download_data))
    except requests.RequestException as error:
        raise PathlierError(
            f"{url} could not be downloaded in {_RETRIES + 1} tries ({type(error).__name__}). Check the "
            "connection and run the command again: finished files are kept."
        ) from error


def download_from_xena(url: str, mirror: str | None = None) -> Path:
    """Xena serves some files gzipped and others plain, and does not say which."""
    if not _is_data(_cache_folder() / _cache_name(url)):
        with suppress(_AbsentError):
            return download(f"{url}.gz", mirror)
    return download(url, mirror)


def _cache_folder() -> Path:
    return Path(os.environ.get("PATHLIER_CACHE") or pooch.os_cache("pathlier"))


def _cache_name(url: str) -> str:
    return url.removeprefix("https://")


def _is_data(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not _NOT_DATA.match(file.read(1024))


def _download_data(url: str, target: str, cache: object) -> None:
    progress = _Progress(f"Downloading {url.rpartition('/')[2]}")
    try:
        pooch.HTTPDownloader(progress, _MEGABYTE, timeout=60)(url, target, cache)
    except requests.HTTPError as error:
        with cast(requests.Response, error.response) as reply:
            if reply.status_code in (403, 404):  # S3 answers 403 for a file that is not there
                raise _AbsentError(
                    f"{url} is not there (HTTP {reply.status_code}). The service may have moved it."
                ) from None
        raise
    if not _is_data(Path(target)):
        raise _AbsentError(
            f"{url} gave a web page or an empty reply in place of the file. Open it in a browser to see why: "
            "the network may ask you to sign in, or the service may be down."
        )


@dataclass
class _Progress:
    """The part of tqdm's interface that pooch calls."""

    label: str
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        total = self.total or self.done
        report_progress(self.label, min(self.done, total), total)

    def reset(self) -> None:
        """Nothing to do: pooch calls it only before it reports the end."""

    close = reset
