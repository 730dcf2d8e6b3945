"""The light and dark themes."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from ritornello.model.scheme import Scheme


@dataclass(frozen=True)
class Theme:
    """Colours as `#rrggbb`."""

    dark: bool
    window: str
    canvas: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    wave: str
    playhead: str
    warning: str
    danger: str
    good: str


DARK = Theme(
    dark=True,
    window="#1d2026",
    canvas="#14161a",
    raised="#2a2e37",
    border="#333843",
    text="#e4e7ec",
    muted="#98a1b0",
    accent="#6aa9ff",
    on_accent="#0d1522",
    wave="#8796ad",
    playhead="#ff6b5e",
    warning="#f0b64e",
    danger="#ff8078",
    good="#5fd0a0",
)
LIGHT = Theme(
    dark=False,
    window="#f1f2f5",
    canvas="#ffffff",
    raised="#e2e5ea",
    border="#d0d4dc",
    text="#1c2027",
    muted="#5c6675",
    accent="#2168d4",
    on_accent="#ffffff",
    wave="#66768f",
    playhead="#dc3526",
    warning="#9a6200",
    danger="#c4281c",
    good="#147a52",
)
BLOCK_TEXT = "#12151a"

# Paul Tol's "light" set, which colour-blind people can tell apart.
_FREE_COLOURS = ("#77AADD", "#EE8866", "#EEDD88", "#FFAABB", "#99DDFF", "#44BB99", "#BBCC33", "#C9B6E4")

_current = DARK


def current() -> Theme:
    return _current


@cache
def colour(name: str, alpha: float = 1.0) -> QColor:
    """Shared between callers, so never change the result."""
    result = QColor(name)
    result.setAlphaF(alpha)
    return result


@lru_cache(4096)
def _free_colour(label: str) -> str:
    return _FREE_COLOURS[
        (ord(label) if len(label) == 1 else zlib.crc32(ascii(label).encode())) % len(_FREE_COLOURS)
    ]


def label_colour(scheme: Scheme, lane: str, label: str) -> str:
    known = scheme.label_in(lane, label)
    return known.colour if known else _free_colour(label)


def font(scale: float = 1.0, *, bold: bool = False) -> QFont:
    return QFont(_font(scale, bold))


@cache
def _font(scale: float, bold: bool) -> QFont:
    result = QApplication.font()
    result.setPointSizeF(result.pointSizeF() * scale)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setFeature(QFont.Tag("tnum"), 1)  # Figures of one width keep a running clock still.
    return result


def apply(name: str) -> None:
    """`light`, `dark` or `system`. Widgets hear of it as a palette change."""
    global _current
    system_is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    theme = LIGHT if name == "light" or (name == "system" and system_is_light) else DARK
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if theme is _current and application.styleSheet():
        return
    _current = theme
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(theme))
    application.setStyleSheet(_STYLE.format(t=theme))


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(colour(theme.raised), colour(theme.window)), QPalette.ColorRole
    for roles, name in (
        ((role.Base,), theme.canvas),
        ((role.AlternateBase,), theme.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), theme.text),
        ((role.PlaceholderText,), theme.muted),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.ToolTipBase,), theme.raised),
    ):
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour(theme.muted, 0.6))
    return palette


_STYLE = """
QMainWindow::separator {{ background: {t.border}; width: 1px; height: 1px; }}
QMenuBar {{ background: {t.window}; border-bottom: 1px solid {t.border}; }}
QMenuBar::item {{ padding: 4px 9px; }}
QMenuBar::item:selected {{ background: {t.raised}; }}
QMenu {{ background: {t.window}; border: 1px solid {t.border}; padding: 4px; }}
QMenu::item {{ padding: 4px 18px 4px 12px; border-radius: 4px; }}
QMenu::item:selected {{ background: {t.accent}; color: {t.on_accent}; }}
QMenu::separator {{ height: 1px; background: {t.border}; margin: 4px 6px; }}
QToolTip {{ background: {t.raised}; color: {t.text}; border: 1px solid {t.border}; padding: 5px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QToolBar {{ border: none; padding: 0; spacing: 0; }}
QPushButton {{ background: {t.raised}; border: 1px solid {t.border}; border-radius: 5px; padding: 4px 12px; }}
QPushButton:hover, QPushButton:focus {{ border-color: {t.accent}; }}
QPushButton:disabled {{ background: transparent; }}
QPushButton[primary="true"]:enabled {{ background: {t.accent}; color: {t.on_accent}; font-weight: 600; }}
QPushButton[link="true"] {{ background: none; border-color: transparent; color: {t.accent}; }}
QPushButton[link="true"] {{ text-align: left; padding: 3px 0; }}
QPushButton[link="true"]:hover, QPushButton[link="true"]:focus {{ text-decoration: underline; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 5px; }}
QToolButton:hover {{ background: {t.raised}; }}
QToolButton:focus {{ border-color: {t.muted}; }}
QToolButton:checked {{ background: {t.raised}; border-color: {t.accent}; }}
QToolButton::menu-indicator {{ image: none; }}
QLineEdit, QPlainTextEdit {{
    background: {t.canvas}; border: 1px solid {t.border}; border-radius: 5px; padding: 3px 5px;
}}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {t.accent}; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {t.muted}; border-radius: 2px; background: {t.canvas};
}}
QListView, QTreeView, QTableView {{ border: none; }}
QHeaderView::section {{
    background: {t.window}; color: {t.muted}; padding: 4px 6px;
    border: none; border-bottom: 1px solid {t.border};
}}
QTabBar::tab {{ color: {t.muted}; padding: 5px 9px; border: none; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {t.text}; border-bottom-color: {t.accent}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {t.border}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 24px; }}
QScrollBar::handle:horizontal {{ min-width: 24px; }}
QScrollBar::handle:hover {{ background: {t.muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QProgressBar {{ background: {t.raised}; border: none; border-radius: 2px; max-height: 5px; }}
QProgressBar::chunk {{ background: {t.accent}; border-radius: 2px; }}
QLabel[tone="muted"] {{ color: {t.muted}; }}
QLabel[tone="warning"] {{ color: {t.warning}; }}
QLabel[tone="danger"] {{ color: {t.danger}; }}
QLabel[tone="good"] {{ color: {t.good}; }}
#popup {{ border: 1px solid {t.accent}; }}
#bar {{ background: {t.window}; border-top: 1px solid {t.border}; }}
#notice {{ background: {t.raised}; border-left: 3px solid {t.accent}; border-bottom: 1px solid {t.border}; }}
#notice[tone="warning"] {{ border-left-color: {t.warning}; }}
#notice[tone="danger"] {{ border-left-color: {t.danger}; }}
#notice QPushButton {{ background: {t.window}; }}
"""
