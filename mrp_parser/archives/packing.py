"""The container: a gzipped tar file of plain files, unpacked within limits."""

import gzip
import shutil
import tarfile
import zlib
from collections.abc import Mapping
from itertools import islice
from pathlib import Path, PureWindowsPath

from mrp_parser.errors import InputError

MAX_BYTES = 16 << 30
MAX_MEMBERS = 1000
# Weights hardly compress, so only a small archive can rightly grow much when it is unpacked.
MAX_GROWTH, SMALL_BYTES = 10, 256 << 20

_CHUNK = 1 << 20
_DAMAGE = tarfile.TarError, gzip.BadGzipFile, EOFError, zlib.error


def pack(members: Mapping[str, Path], target: Path) -> None:
    """`members` are files and folders, by their names in the archive."""

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        member.mode = 0o755 if member.isdir() else 0o644
        return None if Path(member.name).name == ".lock" else member

    # Compressing would save a tenth of the size, and slow down every start.
    with tarfile.open(target, "w:gz", compresslevel=0, dereference=True) as archive:
        for name, path in members.items():
            archive.add(path, name, filter=anonymous)


def unpack(source: Path, folder: Path) -> None:
    limit = _limit(source)
    try:
        with _Bounded(source, limit) as stream, tarfile.TarFile(fileobj=stream) as archive:
            for count, member in enumerate(archive, 1):
                if count > MAX_MEMBERS:
                    raise InputError(f"too large for a model: over {MAX_MEMBERS:,} files")
                stream.check(member.size)
                _extract(archive, member, folder)
            # gzip compares its checksum only at the very end.
            while stream.read(_CHUNK):
                pass
    except _DAMAGE as error:
        raise InputError(f"not a model archive, or a damaged one ({error})") from error


def holds(source: Path, folder: str) -> bool:
    """Whether `source` is an archive with such a folder at its top."""
    try:
        with _Bounded(source, _limit(source)) as stream, tarfile.TarFile(fileobj=stream) as archive:
            for member in islice(archive, MAX_MEMBERS):
                if PureWindowsPath(member.name).parts[:1] == (folder,):
                    return True
                stream.check(member.size)
    except (OSError, InputError, *_DAMAGE):
        pass
    return False


def _limit(source: Path) -> int:
    return min(MAX_BYTES, max(SMALL_BYTES, MAX_GROWTH * source.stat().st_size))


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    name = PureWindowsPath(member.name)  # which knows both separators, and drives
    plain = member.isdir() or (member.isfile() and not member.issparse())
    if name.anchor or ".." in name.parts or not plain:
        raise InputError(f"{member.name[:200]!r} is not a plain file or folder inside the archive")
    if data := archive.extractfile(member):
        path = folder.joinpath(*name.parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as stream:
            shutil.copyfileobj(data, stream, _CHUNK)


class _Bounded(gzip.GzipFile):
    """Counts all that is read, since tarfile takes in headers of any length."""

    def __init__(self, path: Path, limit: int) -> None:
        super().__init__(path)
        self._limit = limit

    def check(self, size: int) -> None:
        if not 0 <= size <= self._limit - self.tell():
            raise InputError(f"too large for a model: it unpacks to over {self._limit >> 20:,} MB")

    def read(self, size: int | None = -1) -> bytes:
        self.check(-1 if size is None else size)
        return super().read(size)
