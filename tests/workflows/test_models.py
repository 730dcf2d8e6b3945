import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from ritornello.analysis.models.store import ModelStore
from ritornello.ui.panels.models import ModelsPanel
from tests.analysis.models.model_server import publish, serving
from tests.workflows.driver import LEFT
from tests.workflows.file_steps import pick


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def opened(server, launch):
    person = launch()
    person.choose("models.show")
    return person, person.window.findChild(ModelsPanel)


def test_a_download_shows_progress_is_cancelled_carries_on_and_is_removed(server, opened):
    (person, panel), store = opened, ModelStore.default()
    assert list(panel.cards)[:2] == ["beat-this", "voice"]
    assert panel.cards["voice"].terms.text() == "151 MB · licence: Apache-2.0"
    assert server.requests == []

    card, weights = panel.cards["mert"], publish(server, "/mert")
    server.stall_at = len(weights) // 2
    QTest.mouseClick(card.button, LEFT)
    person.until(lambda: list(store.folder.glob("*/model.safetensors.part")))
    assert (card.button.text(), card.progress.isVisible()) == ("Cancel", True)
    QTest.mouseClick(card.button, LEFT)
    assert (card.button.text(), card.progress.isVisible()) == ("Download", False)
    person.until(lambda: not any(thread.name == "model.mert" for thread in threading.enumerate()))
    assert not store.has("mert")

    server.stall_at = None
    QTest.mouseClick(card.button, LEFT)
    person.settle()
    assert card.state.text() == "✓ Installed"
    assert (store.path("mert") / "model.safetensors").read_bytes() == weights
    assert server.requests[-1][1] > 0

    QTest.mouseClick(card.button, LEFT)
    person.settle()
    assert (card.button.text(), store.has("mert")) == ("Download", False)

    QTest.mouseClick(panel.cards["voice"].button, LEFT)
    person.settle()
    assert "404" in panel.cards["voice"].state.text()


def test_models_come_from_a_folder_or_by_hub_name(server, opened, tmp_path):
    (person, panel), store, folder = opened, ModelStore.default(), tmp_path / "mert"
    publish(server, "/someone/hubert")
    folder.mkdir()
    for path, content in server.files.items():
        (folder / path.rpartition("/")[2]).write_bytes(content)

    panel.cards["voice"].add.menu().actions()[1].trigger()
    pick(person, folder)
    person.settle()
    assert "these aren't the weights of Voice" in panel.cards["voice"].state.text()

    QTest.mouseClick(panel.buttons["Add a folder…"], LEFT)
    pick(person, folder)
    person.settle()
    assert (store.has("my-mert"), store.has("mert")) == (True, False)

    for text, installed in (("no name/at all", False), ("someone/hubert", True)):
        panel.hub_name.clear()
        QTest.keyClicks(panel.hub_name, text)
        QTest.keyClick(panel.hub_name, Qt.Key.Key_Return)
        person.settle()
        assert (panel.problem.isVisible(), store.has("someone/hubert")) == (not installed, installed)
    assert panel.cards["someone/hubert"].state.text() == "✓ Installed"
