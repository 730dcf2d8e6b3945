import hashlib
import io
import json
import pickle
from pathlib import Path

import pytest

from ritornello.analysis.models import download
from ritornello.analysis.models.store import ModelStore
from ritornello.errors import Cancelled, ModelError
from tests.analysis.models.model_server import publish, serving

WEIGHTS = "/mert/model.safetensors"


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def store():
    return ModelStore.default()


def installed(cli):
    return [model["name"] for model in json.loads(cli("models", "list", "--json").out) if model["installed"]]


def stored_weights(store):
    return (store.path("mert") / "model.safetensors").read_bytes()


def cancel_half_way(store):
    def progress(fraction):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        store.get("mert", progress=progress)
    assert not store.has("mert")


def torch_file(content):
    import torch

    torch.save(content, buffer := io.BytesIO())
    return buffer.getvalue()


def test_listing_shows_size_and_licence_and_fetches_nothing(cli, server):
    lines = cli("models", "list").out.splitlines()
    assert next(line for line in lines if line.startswith("beat-this")).split()[1:5] == [
        "recommended", "81", "MB", "MIT",
    ]  # fmt: skip
    assert installed(cli) == []
    assert server.requests == []


def test_a_missing_model_names_the_command(store):
    with pytest.raises(ModelError, match=r"151 MB.*ritornello models get voice"):
        store.path("voice")


def test_get_installs_once_and_remove_undoes_it(cli, server, store):
    weights = publish(server, "/mert")
    assert cli("models", "get", "mert").status == 0
    assert (installed(cli), stored_weights(store)) == (["mert"], weights)
    server.requests.clear()
    assert cli("models", "get", "m-a-p/MERT-v1-95M").status == 0
    assert server.requests == []
    assert cli("models", "remove", "mert").out == "Removed mert\n"
    assert installed(cli) == []


@pytest.mark.parametrize("honest", [True, False])
def test_a_hub_model_is_checked_against_the_hash_that_the_hub_announces(cli, server, monkeypatch, honest):
    monkeypatch.delenv("RITORNELLO_MODEL_MIRROR")
    monkeypatch.setenv("HF_ENDPOINT", server.address)
    weights = publish(server, "/lab/net/resolve/main")
    digest = hashlib.sha256(weights if honest else b"other").hexdigest()
    server.announced["/lab/net/resolve/main/model.safetensors"] = f'"{digest}"'
    outcome = cli("models", "get", "lab/net")
    assert installed(cli) == (["lab/net"] if honest else [])
    assert ("SHA-256" in outcome.err) != honest


def test_a_file_without_the_known_hash_is_deleted(cli, server, store):
    server.files["/beat-this/final0.ckpt"] = b"not what was published"
    outcome = cli("models", "get", "beat-this")
    assert outcome.status == 1
    assert "SHA-256" in outcome.err
    assert not list(store.folder.glob("*/final0*"))


def test_a_cancelled_download_carries_on(server, store):
    weights = publish(server, "/mert")
    cancel_half_way(store)
    fractions = []
    store.get("mert", progress=fractions.append)
    assert server.requests[-1][1] > len(weights) / 2
    assert stored_weights(store) == weights
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@pytest.mark.parametrize("change", ["replaced", "shorter", "no ranges"])
def test_it_starts_again_when_it_cannot_carry_on(server, store, change):
    from safetensors.numpy import load, save

    weights = publish(server, "/mert")
    cancel_half_way(store)
    if change == "replaced":
        weights = publish(server, "/mert", seed=1)
    if change == "shorter":
        weights = server.files[WEIGHTS] = save({name: array[:9] for name, array in load(weights).items()})
    server.ranges = change != "no ranges"
    store.get("mert")
    assert stored_weights(store) == weights


def test_a_connection_that_keeps_breaking_still_gets_there(cli, server, store):
    weights = publish(server, "/mert")
    server.break_after = 200_000
    assert cli("models", "get", "mert").status == 0
    assert stored_weights(store) == weights


def test_a_stall_times_out_and_keeps_what_came(cli, server, store, monkeypatch):
    weights = publish(server, "/mert")
    server.stall_at = 300_000
    with monkeypatch.context() as patch:
        patch.setattr(download, "TIMEOUT_S", 0.4)
        outcome = cli("models", "get", "mert")
    assert outcome.status == 1
    assert "sent nothing for 0.4 s. Trying again carries on" in outcome.err
    server.stall_at = None
    assert cli("models", "get", "mert").status == 0
    assert server.requests[-1][1] > 200_000
    assert stored_weights(store) == weights


def test_a_log_in_page_is_not_a_model(cli, server):
    publish(server, "/mert")
    server.files[WEIGHTS] = b"<html>Please accept the hotel's terms</html>"
    assert "model.safetensors: this isn't a file of weights" in cli("models", "get", "mert").err
    assert installed(cli) == []


def test_torch_weights_are_fetched_where_there_are_no_safetensors(cli, server, store):
    import torch

    publish(server, "/mert")
    del server.files[WEIGHTS]
    assert "404" in cli("models", "get", "mert").err
    server.files["/mert/pytorch_model.bin"] = torch_file(
        {"feature_projection.projection.weight": torch.ones(2)}
    )
    assert cli("models", "get", "mert").status == 0
    assert (store.path("mert") / "pytorch_model.bin").exists()


def test_two_downloads_of_one_model_do_not_mix(cli, server, store):
    publish(server, "/mert")
    outcomes = []
    store.get("mert", progress=lambda _: outcomes or outcomes.append(cli("models", "get", "mert")))
    assert "already being downloaded" in outcomes[0].err


def test_a_truncated_copy_is_not_installed_and_is_fetched_again(cli, server, store):
    weights = publish(server, "/mert")
    (store.get("mert") / "model.safetensors").write_bytes(weights[:100])
    assert installed(cli) == []
    cli("models", "get", "mert")
    assert stored_weights(store) == weights


class LeavesAMark:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_add_keeps_the_old_model_when_the_new_file_is_bad(cli, store, tmp_path):
    import torch

    file, mark = tmp_path / "small0.ckpt", tmp_path / "ran"
    file.write_bytes(good := torch_file({"state_dict": {"model.frontend.stem.conv2d.weight": torch.ones(2)}}))
    assert cli("models", "add", "beat-this", file).status == 0
    identity = store.identity("beat-this")
    for content, message in [
        (torch_file({"state_dict": LeavesAMark(mark)}), "would run code"),
        (pickle.dumps(LeavesAMark(mark), protocol=2), "would run code"),
        (torch_file({"other": torch.ones(2)}), "aren't the weights of Beat This!"),
        (torch_file([1, 2]), "damaged"),
        (good[:200], "damaged"),
        (b"", "damaged"),
        (b"version https://git-lfs", "damaged"),
    ]:
        file.write_bytes(content)
        outcome = cli("models", "add", "beat-this", file)
        assert (outcome.status, message in outcome.err, str(file) in outcome.err) == (1, True, True)
    assert not mark.exists()
    assert store.identity("beat-this") == identity


def test_add_copies_only_settings_and_weights(cli, server, store, tmp_path):
    publish(server, "")
    for path, content in (server.files | {"/modeling.py": b"raise SystemExit"}).items():
        (tmp_path / path[1:]).write_bytes(content)
    assert cli("models", "add", "my-net", tmp_path).status == 0
    assert cli("models", "add", "my-net", store.path("my-net")).status == 0
    assert installed(cli) == ["my-net"]
    assert {path.suffix for path in store.path("my-net").iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize("name", ["../out", "a/../b", "/abs", "", ".hidden", "a--b", "a/b/c", "mret"])
@pytest.mark.parametrize("action", ["get", "add"])
def test_bad_names_change_nothing(cli, server, home, tmp_path, action, name):
    assert cli("models", action, name, *([tmp_path] if action == "add" else [])).status == 1
    assert (server.requests, list(home.iterdir())) == ([], [])
