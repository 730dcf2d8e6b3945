"""List, download and add pretrained models. Only `get` uses the network."""

import argparse
import json
from pathlib import Path

from ritornello.analysis.models.catalogue import model_named
from ritornello.analysis.models.store import ModelStore
from ritornello.cli.meter import Meter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, json=False)
    actions = parser.add_subparsers(metavar="ACTION")
    listing = actions.add_parser("list", help="show the models, their sizes and licences (the default)")
    listing.add_argument("--json", action="store_true", help="print only JSON")

    getting = actions.add_parser("get", help="download a model, or carry on downloading it")
    getting.add_argument("names", nargs="+", metavar="NAME", help="from the list, or a hub's OWNER/NAME")
    getting.set_defaults(action=_get)

    adding = actions.add_parser("add", help="copy in a model that you already have")
    adding.add_argument("name", metavar="NAME", help="from the list, or a new name for an embedding")
    adding.add_argument("path", type=Path, metavar="PATH", help="its file of weights, or its folder")
    adding.set_defaults(action=_add)

    removing = actions.add_parser("remove", help="delete the stored copy of a model")
    removing.add_argument("name", metavar="NAME")
    removing.set_defaults(action=_remove)


def run(options: argparse.Namespace) -> int:
    options.action(ModelStore.default(), options)
    return 0


def _list(store: ModelStore, options: argparse.Namespace) -> None:
    entries = [
        {
            "name": model.name,
            "title": model.title,
            "purpose": model.purpose,
            "megabytes": model.megabytes or round(store.size_bytes(model.name) / 1e6),
            "licence": model.licence or "unknown",
            "recommended": model.recommended,
            "installed": store.has(model.name),
            "path": str(store.path(model.name)) if store.has(model.name) else None,
        }
        for model in store.models()
    ]
    if options.json:
        print(json.dumps(entries, indent=1))
        return
    width = max(len(str(entry["name"])) for entry in entries)
    print(f"{'NAME':{width}}  {'STATE':11}  {'SIZE':>7}  {'LICENCE':12}  USE")
    for entry in entries:
        state = "installed" if entry["installed"] else "recommended" if entry["recommended"] else "-"
        size = f"{entry['megabytes']} MB"
        print(f"{entry['name']:{width}}  {state:11}  {size:>7}  {entry['licence']:12}  {entry['purpose']}")
    print(f"\nKept in {store.folder}. Download one with: ritornello models get NAME")


def _get(store: ModelStore, options: argparse.Namespace) -> None:
    for model in [model_named(name) for name in options.names]:
        with Meter(f"Downloading {model.title}") as meter:
            if model.megabytes and not store.has(model.name):
                meter.say(f"{model.title}: about {model.megabytes} MB; licence: {model.licence}")
            folder = store.get(model.name, progress=meter)
        print(f"{model.name} is installed in {folder}")


def _add(store: ModelStore, options: argparse.Namespace) -> None:
    print(f"{options.name} is installed in {store.add(options.name, options.path)}")


def _remove(store: ModelStore, options: argparse.Namespace) -> None:
    print(f"Removed {options.name}" if store.remove(options.name) else f"{options.name} isn't installed")
