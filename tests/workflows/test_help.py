from collections import Counter

from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
)

from ritornello.ui.panels.command_list import CommandSearch, KeyEditor
from ritornello.ui.panels.key_sheet import KeySheet
from tests.workflows.driver import LEFT
from tests.workflows.file_steps import pick


def shown(person, kind):
    dialog = person.window.findChild(kind)
    dialog.activateWindow()
    person.until(lambda: dialog.isAncestorOf(QApplication.focusWidget()))
    return dialog


def test_a_command_is_found_by_part_of_its_name(person):
    person.press("Ctrl+K")
    shown(person, CommandSearch)
    person.type("SPECTRO")
    person.press("Return")
    assert person.row("sound").shows_spectrogram


def test_a_remapped_key_is_taken_from_its_old_command_and_outlasts_a_restart(person, launch, sample):
    person.choose("help.remap")
    editor = shown(person, KeyEditor)
    person.type("chorus 1")
    person.press("Return", "Y")
    assert "taken from “Split" in editor.outcome.text()
    editor.accept()
    person.quit()
    again = launch().open(sample)
    again.drag("sound", 5, 9)
    again.press("C", "Y")
    assert again.bars_of("role") == [("Chorus1", 5, 9)]
    assert again.window.editor.history.undo_title == "Chorus 1"


def test_no_two_commands_ask_for_one_key(person):
    commands = person.window.commands
    asked = Counter(key.toString() for command in commands for key in commands.keys_of(command.name))
    assert [key for key, count in asked.items() if count > 1] == []


def test_the_key_sheet_is_one_page(person, tmp_path, qtbot):
    person.press("F1")
    sheet = shown(person, KeySheet)
    assert "This is a downbeat D" in sheet.page.accessibleDescription()
    qtbot.mouseClick(next(b for b in sheet.findChildren(QAbstractButton) if "PDF" in b.text()), LEFT)
    pick(person, tmp_path / "keys.pdf")
    person.settle()
    assert b"/Count 1\n" in (tmp_path / "keys.pdf").read_bytes()


def test_the_tour_moves_on_as_the_person_does_what_it_says(launch):
    person = launch()
    person.choose("help.tour")
    person.settle()
    person.until(lambda: person.window.analyst.pending)
    for step, key in enumerate(("Space", "R", "Return", "Ctrl+Return", "S", "J"), 1):
        assert f"{step} of 7" in person.notices
        if key == "J":
            person.click("sound", bar=7)
        person.press(key)
    person.answer("Finish")
    assert "of 7" not in person.notices and person.bars_of("loop")


def test_every_control_has_a_name_and_all_fit_a_small_screen(person):
    for name in person.window.panels:
        person.window.show_panel(name)
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit)
    controls = [each for kind in kinds for each in person.window.findChildren(kind) if each.isVisible()]
    nameless = [
        each
        for each in controls
        if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
        and not isinstance(each, QScrollBar | QHeaderView)
    ]
    assert nameless == []
    least = person.window.minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 720
