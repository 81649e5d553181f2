"""The lines of a file, in pieces, within the size limits. A workbook's lines are the rows of one sheet."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, TypeGuard

from pathlier.io.hints import Hints
from pathlier.io.journal import Journal
from pathlier.io.tables.workbook import is_workbook, sheet_lines
from pathlier.staging import user_path

type PathLike = str | os.PathLike[str]

MAX_TEXT = 20 * 10**9
MAX_LINES = 10_000_000
MAX_LINE_LENGTH = 20_000_000

PROJECTED_FROM = 4_000_000  # the characters that tell the size of the whole
_PIECE = 100_000  # stays in the cache
_OTHER_TOOLS = {
    ".cel": "a raw Affymetrix array. Summarise the arrays with oligo, affy or crlmm in R",
    ".idat": "a raw Illumina array. Make beta values with minfi or sesame in R",
    **dict.fromkeys((".tar", ".tgz"), "an archive. Unpack it"),
    **dict.fromkeys((".rds", ".rdata"), "a file of R's own. Save its table with write.csv"),
}


def extension(path: PathLike) -> str:
    """The file's extension in lower case, under any compression."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in _UNPACKERS else name).suffix


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def existing(source: object, journal: Journal) -> Path:
    """The path of a file or folder that is there."""
    if not is_path(source):
        raise journal.error(f"a {type(source).__name__} cannot be read. Give a path or a pandas DataFrame.")
    path = user_path(source)
    if not path.exists():
        raise journal.error("there is no such file. Check the path.")
    return path


def numbered_lines(path: PathLike, journal: Journal) -> Iterator[tuple[int, str]]:
    return enumerate((line for lines, _ in pieces(path, journal, Hints()) for line in lines), 1)


def pieces(source: PathLike, journal: Journal, hints: Hints) -> Iterator[tuple[list[str], float]]:
    """Runs of whole lines without their ends, each with the share of the file read so far."""
    path = existing(source, journal)
    if advice := _OTHER_TOOLS.get(extension(path)):
        raise journal.error(f"this is {advice}, and give the result.")
    unpack = _UNPACKERS.get(path.suffix.lower())
    try:
        if is_workbook(path):
            yield sheet_lines(path, journal, hints), 1.0
            return
        size, characters, n_lines = path.stat().st_size, 0, 0
        with path.open("rb") as file, io.TextIOWrapper(unpack(file) if unpack else file, "utf-8-sig") as text:
            while block := text.read(_PIECE) + (rest := text.readline(MAX_LINE_LENGTH)):
                if "\0" in block:
                    raise journal.error('the file has NUL bytes, so it is not UTF-8. Save it as "CSV UTF-8".')
                lines = block.removesuffix("\n").split("\n")
                characters, n_lines = characters + len(block), n_lines + len(lines)
                # Judging by the share read so far refuses a huge file, compressed or not, at once.
                share = file.tell() / size if size else 1.0
                is_huge = max(characters / MAX_TEXT, n_lines / MAX_LINES) > share
                if len(rest) == MAX_LINE_LENGTH or (is_huge and characters > PROJECTED_FROM):
                    raise journal.error(
                        f"unpacked, the file is over the limit of {MAX_TEXT // 10**9} GB, {MAX_LINES:,} "
                        f"lines or {MAX_LINE_LENGTH:,} characters a line. Keep only the part that you need."
                    )
                yield lines, share
    except UnicodeDecodeError as error:
        raise journal.error(
            f"the file is not UTF-8 text (it has the byte 0x{error.object[error.start]:02x}). Save it as "
            '"CSV UTF-8", or if it is compressed, end its name with .gz, .bz2, .xz or .zip.'
        ) from None
    except (IsADirectoryError, PermissionError) as error:
        raise journal.error(f"{error.strerror}. Give a file that you can read.") from None
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise journal.error(f"the file cannot be unpacked ({error}). Download or save it again.") from None


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if len(members) != 1:
        raise zipfile.BadZipFile(f"it holds {len(members)} files, and must hold one")
    return archive.open(members[0])


_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}
