import os
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class FolderStorage(FileSystemStorage):
    """A file is on the disk before its row is committed, and a failed write leaves nothing."""

    def _save(self, name: str, content: File[Any]) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            return self._save(self.get_available_name(name), content)
        try:
            with path.open("wb") as stream:
                stream.writelines(content.chunks())
                stream.flush()
                os.fsync(stream)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return Path(name).as_posix()
