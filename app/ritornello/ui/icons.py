"""Line icons, drawn in the theme's text colour at whatever size and scale they are shown."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from ritornello.ui import theme

_PATHS = {
    "play": '<path fill="{ink}" d="M7 4.5v15l12.5-7.5z"/>',
    "pause": '<path fill="{ink}" d="M7 5h3v14H7zM14 5h3v14h-3z"/>',
    "previous": '<path d="M6 6v12M18 6v12l-9-6z"/>',
    "next": '<path d="M18 6v12M6 6v12l9-6z"/>',
    "loop": '<path d="M4 12v-1a4 4 0 0 1 4-4h11m-3-3 3 3-3 3M20 12v1a4 4 0 0 1-4 4H5m3 3-3-3 3-3"/>',
    "click": '<path d="M10 4h4l4 16H6zM12 15l7-9M7.5 15.5h9"/>',
    "follow": '<path d="M7 4v16M11 12h9m-3.5-3.5L20 12l-3.5 3.5"/>',
    "volume": '<path d="M4 10v4h3l5 4V6l-5 4zM15.5 9a4 4 0 0 1 0 6M18 6.5a8 8 0 0 1 0 11"/>',
    "close": '<path d="M7 7l10 10M17 7 7 17"/>',
    "accept": '<path d="m5 12.5 4.5 4.5L19 7"/>',
}


class _Engine(QIconEngine):
    def __init__(self, name: str, faint: bool) -> None:
        super().__init__()
        self._name, self._faint = name, faint

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._faint)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colours = theme.current()
        ink = colours.accent if state == QIcon.State.On else colours.muted if self._faint else colours.text
        ink = colours.border if mode == QIcon.Mode.Disabled else ink
        picture = (
            f'<svg viewBox="0 0 24 24"><g fill="none" stroke="{ink}" stroke-width="1.8" '
            f'stroke-linecap="round" stroke-linejoin="round">{_PATHS[self._name].format(ink=ink)}</g></svg>'
        )
        QSvgRenderer(picture.encode()).render(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap


def icon(name: str, *, faint: bool = False) -> QIcon:
    return QIcon(_Engine(name, faint))
