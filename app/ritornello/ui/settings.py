"""The person's preferences, which live outside any project."""

import json
from typing import Any

from PySide6.QtCore import QSettings

from ritornello.files import user_folder


class Settings:
    """Values are JSON, because QSettings alone forgets their types."""

    def __init__(self) -> None:
        self._store = QSettings(str(user_folder("config") / "settings.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Any) -> Any:
        """`default` if the value is missing, or of another type."""
        try:
            value = json.loads(str(self._store.value(key, "")))
        except ValueError:
            return default
        return value if type(value) is type(default) else default

    def set(self, key: str, value: object) -> None:
        if (text := json.dumps(value)) != self._store.value(key):
            self._store.setValue(key, text)

    def flush(self) -> None:
        self._store.sync()
