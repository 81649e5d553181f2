"""Writing into a folder so that no failure damages it and no file of the user's is ever replaced.

New files are made in an `unfinished-*` folder inside it and moved into place together. `pathlier-files.json`
holds the checksum of each file that pathlier wrote, so one that the user has since edited counts as theirs.
"""

import hashlib
import json
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Container, Iterable
from contextlib import AbstractContextManager, suppress
from itertools import count
from pathlib import Path

from pathlier.errors import InputError, listing

MANIFEST = "pathlier-files.json"
_LOCK = ".pathlier.lock"

_log = logging.getLogger(__name__)


def user_path(path: str | os.PathLike[str]) -> Path:
    """The path with `~` expanded, which a shell leaves undone after `=`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path.expanduser fails on Excel's "~$" names)


def new_folder(stem: str) -> Path:
    """Make the first unused of `stem`, `stem-2` and so on, so that no other run can take it."""
    for number in count(1):
        with suppress(FileExistsError):
            (folder := Path(stem if number == 1 else f"{stem}-{number}")).mkdir()
            break
    return folder


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file with all of `content`, or leave it as it was."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Raise `InputError` unless each of these files is absent from the folder or is pathlier's own."""
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest} is not a folder that you can write to. Choose another with --out.")
    names = set(names)
    own = _own_files(folder, names)
    taken = {name for name in names if name not in own and os.path.lexists(folder / name)}
    taken |= {str(up) for name in names for up in Path(name).parents if (folder / up).is_file()}
    if taken:
        raise InputError(
            f"{folder} holds {listing(sorted(taken))}, which pathlier did not write or which changed since. "
            "Move that away, or choose another folder with --out."
        )


def check_unchanged(folder: Path, is_wanted: Callable[[str], bool]) -> None:
    """Raise `InputError` if any of these files is no longer as pathlier wrote it."""
    wanted = {name for name, _ in _listed_files(folder) if is_wanted(name)}
    if changed := wanted - _own_files(folder, wanted).keys():
        raise InputError(
            f"{folder} is not a whole result folder: {listing(sorted(changed))} changed or went missing "
            "since pathlier wrote it. Restore the original, or run the study again into another folder."
        )


class Staging:
    """A place for new files, `path`. On leaving the `with` block it is removed, unless `worth_keeping`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / f"unfinished-{secrets.token_hex(3)}"
        self.worth_keeping = False

    def __enter__(self) -> Staging:
        self._made_folder = not self.folder.exists()
        self.path.mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        if not self.worth_keeping:
            shutil.rmtree(self.path, ignore_errors=True)
            if self._made_folder and {file.name for file in self.folder.iterdir()} <= {_LOCK}:
                shutil.rmtree(self.folder, ignore_errors=True)
        else:
            _log.warning("What finished is kept in %s.", self.path)

    def exclusive(self) -> AbstractContextManager[object]:
        """Keeps other pathlier processes from looking into the folder, or publishing to it, meanwhile."""
        from filelock import FileLock

        return FileLock(self.folder / _LOCK)

    def publish(self, *, last: str, outdates: Callable[[str], bool] = lambda _: False) -> None:
        """Move the new files into the folder, and remove those of pathlier's that they outdate.

        `last` marks the folder as complete: the old one leaves first, and the new one arrives last.
        """
        new = {
            file.relative_to(self.path).as_posix(): _durable_digest(file)
            for file in sorted(self.path.rglob("*"))
            if file.is_file()
        }
        check_free(self.folder, new)
        own = _own_files(self.folder)
        old = sorted((name for name in own if name in new or outdates(name)), key=lambda name: name != last)
        moves = [(self.folder / name, self.path / "earlier" / name) for name in old]
        moves += [
            (self.path / name, self.folder / name) for name in sorted(new, key=lambda name: name == last)
        ]

        self._write_manifest([*own.items(), *new.items()])  # true at every moment of the moves
        _move_all(moves)
        self.worth_keeping = False
        self._write_manifest([*(item for item in own.items() if item[0] not in old), *new.items()])
        for name in old:
            _remove_if_empty((self.folder / name).parent)

    def _write_manifest(self, files: list[tuple[str, str]]) -> None:
        draft = self.path / MANIFEST
        draft.write_text(json.dumps({"sha256": files}, indent=1), encoding="utf-8")
        _durable_digest(draft)
        draft.replace(self.folder / MANIFEST)


def _listed_files(folder: Path) -> list[tuple[str, str]]:
    if not (folder / MANIFEST).exists():
        return []
    try:
        return [
            (str(name), digest) for name, digest in json.loads((folder / MANIFEST).read_bytes())["sha256"]
        ]
    except ValueError, KeyError, TypeError:
        raise InputError(f"{folder / MANIFEST} is damaged. Choose another folder with --out.") from None


def _own_files(folder: Path, among: Container[str] | None = None) -> dict[str, str]:
    listed = [(name, digest) for name, digest in _listed_files(folder) if among is None or name in among]
    paths = [(name, folder.resolve() / name, digest) for name, digest in listed]
    return {
        name: digest
        for name, path, digest in paths
        if path.is_file() and path.resolve().is_relative_to(folder.resolve()) and file_digest(path) == digest
    }


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            done.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(done):
            if target.exists():
                target.replace(source)
        raise


def _durable_digest(path: Path) -> str:
    # Some file systems report a full disk only when the data is flushed.
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    return file_digest(path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
