"""Makes the manual's pictures from a sample.

xvfb-run -s "-screen 0 1920x1080x24" python -m docs.screenshots
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest

from ritornello.resources import SAMPLE_PROJECTS
from ritornello.ui.application import make_application
from ritornello.ui.panels.key_sheet import KeySheet
from ritornello.ui.settings import Settings
from tests.workflows.driver import Person, Waiter

IMAGES = Path(__file__).with_name("images")


def save(widget, name):
    QTest.qWait(700)
    widget.grab().save(str(IMAGES / f"{name}.png"))


def main():
    settings = Settings()
    settings.set("annotator", "me")
    settings.set("theme", "dark")
    settings.flush()
    person = Person(Waiter())
    window = person.window
    window.resize(1440, 800)

    person.open(SAMPLE_PROJECTS / "first-light")
    for _ in range(4):
        block = next(block for block in window.analyst.pending if block.lane == "loop")
        person.click("loop", seconds=sum(block.segment.span) / 2e9)
        person.press("Return")
    for first, last, keys in ((1, 5, "I-"), (5, 21, "P"), (21, 25, "TO")):
        person.drag("sound", first, last)
        person.press(*keys)
    person.settle()
    person.click("loop", bar=28)
    window.say("")
    save(window, "reviewing")

    person.choose("view.light")
    person.drag("sound", 19, 27)
    person.press("Z", "Esc", "Shift+W", "Shift+D")
    person.settle()
    save(window, "mending")

    person.press("F1")
    save(window.findChild(KeySheet).page, "keys")
    person.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RITORNELLO_HOME"]:
        application = make_application()
        main()
