"""Tables on screen."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from ritornello.reports.table import Table, printable
from ritornello.ui import theme
from ritornello.ui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_WIDEST_COLUMN_PX = 330
_SIZED_BY_ROWS = 40


def table_view(name: str, model: QAbstractTableModel) -> QTableView:
    view = QTableView()
    view.setAccessibleName(name)
    view.setModel(model)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setResizeContentsPrecision(_SIZED_BY_ROWS)
    return view


def fit_columns(view: QTableView) -> None:
    view.resizeColumnsToContents()
    for column in range(view.model().columnCount()):
        view.setColumnWidth(column, min(view.columnWidth(column) + 8, _WIDEST_COLUMN_PX))


class TableModel(QAbstractTableModel):
    """Shows a report's table. With `shaded`, larger figures are darker."""

    def __init__(self) -> None:
        super().__init__()
        self.show(Table("", [], []))

    def show(self, table: Table, *, shaded: bool = False) -> None:
        self.beginResetModel()
        self.table = table
        self._numeric = [table.is_numeric(column) for column in range(len(table.columns))]
        self._largest = (
            max((c for row in table.rows for c in row if isinstance(c, float)), default=0) if shaded else 0
        )
        self.endResetModel()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, cell = self.table.columns[index.column()], self.table.rows[index.row()][index.column()]
        if role == Role.DisplayRole:
            return printable(column.text(cell)[:500])
        if role == Role.TextAlignmentRole:
            return _RIGHT if self._numeric[index.column()] else LEFT
        if role == Role.ToolTipRole:
            return plain_tip(column.text(cell)[:2000], column.meaning)
        if role == Role.BackgroundRole and self._largest and isinstance(cell, float):
            return theme.colour(theme.current().accent, round(0.06 + 0.5 * cell / self._largest, 2))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        column = self.table.columns[section]
        if role == Role.DisplayRole:
            return printable(column.title)
        if role == Role.TextAlignmentRole:
            return _RIGHT if self._numeric[section] else LEFT
        return (
            plain_tip(column.title, column.meaning) if role == Role.ToolTipRole and column.meaning else None
        )
