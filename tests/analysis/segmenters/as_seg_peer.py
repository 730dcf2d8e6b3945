"""The CBM authors' package, `as-seg`, as an oracle where it is installed."""

import importlib
import importlib.util
import sys


def installed():
    return "as_seg" in sys.modules or importlib.util.find_spec("as_seg") is not None


def module(name, package="as_seg"):
    """One of its modules, without the package's start-up, which needs plotting and data set libraries."""
    if package not in sys.modules:
        sys.modules[package] = importlib.util.module_from_spec(importlib.util.find_spec(package))
    return importlib.import_module(f"{package}.{name}")


def cbm_boundaries(matrix, cbm):
    compute = module("CBM_algorithm").compute_cbm
    segments, _ = compute(matrix, penalty_weight=cbm.penalty, bands_number=cbm.bands)
    return [start for start, _ in segments] + [len(matrix)]


def foote_boundaries(matrix, foote):
    """They end a segment on its last bar's index; we end it after that bar."""
    process = module("baseline_segmenter.foote.foote_api").process_msaf_foote
    found, _ = process(
        input_ssm=matrix, M_gaussian=foote.kernel_bars, L_peaks=foote.median_bars, post_filter=0
    )
    return [*found[:-1].tolist(), len(matrix)]
