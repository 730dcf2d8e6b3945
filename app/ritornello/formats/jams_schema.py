"""What stock JAMS accepts, and where our own data goes in it.

An annotation's `extra` mirrors the file. Its `file_metadata`, `sandbox` and `annotations`, and a lane's
`annotation_metadata` and `sandbox`, are written back in those places. Its `beat` is the grid's `extra`.
Any other key, and anything else that would make `jams.load` fail, is kept inside our sandbox.
"""

from ritornello.errors import FormatError

VERSION = 1
OURS = "ritornello"
JAMS_VERSION = "0.3.5"

FILE_METADATA = dict(artist=str, title=str, release=str, identifiers=dict)  # noqa: C408
ANNOTATION_METADATA = {
    "annotator": dict,
    "curator": dict,
    "version": str | int | float,
    **dict.fromkeys(("corpus", "annotation_tools", "annotation_rules", "validation", "data_source"), str),
}
ANNOTATION_KEYS = frozenset(("namespace", "annotation_metadata", "data", "sandbox", "time", "duration"))
OBSERVATION_KEYS = frozenset(("time", "duration", "value", "confidence"))
NAMESPACES = frozenset(
    """beat beat_position blob chord chord_harte chord_roman key_mode lyrics lyrics_bow mood_thayer
    multi_segment note_hz note_midi onset pattern_jku pitch_class pitch_contour pitch_hz pitch_midi scaper
    segment_open segment_salami_function segment_salami_lower segment_salami_upper segment_tut tag_audioset
    tag_audioset_genre tag_audioset_instruments tag_cal10k tag_cal500 tag_fma_genre tag_fma_subgenre tag_gtzan
    tag_medleydb_instruments tag_msd_tagtraum_cd1 tag_msd_tagtraum_cd2 tag_open tag_urbansound tempo
    vector""".split()  # noqa: SIM905
)


class NewerFormat(FormatError):
    """A later Ritornello wrote this file, so this one must never rewrite it."""
