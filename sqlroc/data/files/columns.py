"""Matches the columns of several files, and of their folders, by name."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sqlroc.catalog.names import loose
from sqlroc.data.files import paths


class Columns:
    def __init__(self, headers: Sequence[Sequence[str]], folders: Iterable[Iterable[str]]) -> None:
        self.headers = headers
        self.twins = {name for header in headers for name, n in Counter(map(loose, set(header))).items() if n > 1}
        spellings: dict[str, str] = {}
        for names in [*headers, sorted({name for each in folders for name in each})]:
            for name in filter(None, names):
                spellings.setdefault(self._key(name), name)
        self.names = list(spellings.values())

    def _key(self, name: str) -> str:
        """Letter case and spacing matter only where one file has both spellings."""
        return name if loose(name) in self.twins else loose(name)

    def places(self, name: str, header: Sequence[str]) -> list[int]:
        key = self._key(name)
        return [at for at, each in enumerate(header) if self._key(each) == key]

    def from_folders(self, name: str, file: Path) -> str | None:
        return {self._key(each): text for each, text in paths.folder_columns(file).items()}.get(self._key(name))


def differing(name: str, places: Sequence[int]) -> str:
    return f"{len(places)} columns are named {name!r}, and their values differ. Rename all but one."
