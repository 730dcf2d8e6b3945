"""Each module gives the window one feature, through `install(window)`. Their order is that of the menus."""

NAMES = (
    "opening",
    "saving",
    "relinking",
    "importing",
    "exporting",
    "editing",
    "labelling",
    "listening",
    "navigating",
    "bars",
    "reviewing",
    "methods",
    "models",
    "habits",
    "tunes",
    "comparing",
    "viewing",
    "help",
    "resuming",
)
