"""The score of "First Light". Its labels are read off the same table that is played, so they are true."""

from dataclasses import dataclass

TEMPO = 112
BEATS_A_BAR = 4

CHORDS = {
    # The bass note, then the keyboard's voicing.
    "G": "G2 G3 B3 D4",
    "Am": "A1 A3 C4 E4",
    "Bm": "B1 F#3 B3 D4",
    "C": "C2 G3 C4 E4",
    "Cmaj7": "C2 G3 B3 E4",
    "D": "D2 F#3 A3 D4",
    "Em": "E2 G3 B3 E4",
    "F": "F2 A3 C4 F4",
}

GROOVES = {
    # A character a sixteenth: x is a stroke, and o a soft one.
    "ticking": {"hat": "o...x...o...x...", "kick": "o..............."},
    "verse": {"kick": "x.....o.x.......", "snare": "....x.......x...", "hat": "x.o.x.o.x.o.x.o."},
    "build": {"kick": "x...x...x...x...", "tom": "..o...o...o.o.o.", "hat": "o.o.o.o.o.o.o.o."},
    "chorus": {
        "kick": "x...x...x...x...",
        "snare": "....x.......x...",
        "hat": "xo.oxo.oxo.oxo.o",
        "open": "..x...x...x...x.",
    },
}
FILL = {"kick": "x...x...x.......", "snare": "....x...o.oxx...", "tom": ".............oxx", "hat": "x.o.x.o."}

# Notes are name:beats, and r is a rest.
VERSE = """
    r:.5 B4:.5 B4:.5 A4:.5 G4:1 E4:1 | G4:1.5 A4:.5 G4:1 r:1 | r:.5 B4:.5 B4:.5 A4:.5 G4:1 D4:1
    | F#4:1.5 G4:.5 A4:1 r:1 | r:.5 B4:.5 B4:.5 A4:.5 G4:1 E4:1 | G4:1.5 A4:.5 C5:1 B4:.5 A4:.5
    | B4:1.5 A4:.5 G4:1 B4:1 | A4:3 r:1"""
ANSWER = """
    E5:2 B5:2 | r:2 E6:.5 D6:.5 C6:.5 G5:.5 | B5:4 | r:2 D6:.5 A5:.5 F#5:.5 A5:.5
    | G5:2 B5:2 | E5:2 G5:2 | D5:2 G5:2 | F#5:1 A5:.5 D6:.5 E6:.5 D6:.5 A5:1"""
CLIMB = "A4:1 C5:1 B4:.5 A4:1.5 | B4:1 D5:1 A4:.5 B4:1.5 | C5:1 E5:1 D5:.5 C5:1.5 | D5:3 r:1"
CHORUS = """
    D5:1.5 B4:.5 D5:1 G5:1 | F#5:1.5 E5:.5 D5:2 | E5:1.5 D5:.5 B4:1 G4:1 | E5:1 D5:.5 C5:1.5 r:1
    | D5:1.5 B4:.5 D5:1 G5:1 | F#5:1.5 G5:.5 A5:2 | G5:1 E5:.5 C5:1.5 B4:.5 A4:.5 | G4:3 r:1"""
HARMONY = """
    B4:1.5 G4:.5 B4:1 D5:1 | D5:1.5 A4:.5 F#4:2 | G4:1.5 B4:.5 G4:1 E4:1 | G4:1 B4:.5 E4:1.5 r:1
    | B4:1.5 G4:.5 B4:1 D5:1 | D5:1.5 E5:.5 F#5:2 | E5:1 C5:.5 G4:1.5 G4:.5 E4:.5 | D4:3 r:1"""
DESCANT = """
    G5:2 B5:2 | A5:2 D6:1 A5:1 | B5:2 G5:2 | G5:2 C6:.5 D6:.5 E6:1
    | D6:2 B5:2 | A5:2 D6:2 | E6:2 C6:2 | B5:1 D6:1 G6:2"""
SOLO = """
    E5:1.5 G5:.25 E5:.25 D5:.5 B4:.5 D5:.5 E5:.5 | G5:2 E5:.5 D5:.5 C5:.5 D5:.5
    | B4:1 D5:.5 G5:.5 A5:.5 B5:1.5 | A5:1.5 F#5:.5 E5:.25 F#5:.25 E5:.25 D5:.25 A4:1
    | B4:.25 D5:.25 E5:.25 G5:.25 B5:2 A5:.5 G5:.5 | E5:.5 G5:.5 C6:1.5 B5:.5 A5:.5 G5:.5
    | B5:.5 A5:.25 G5:.25 D5:.5 G5:.5 A5:.25 G5:.25 E5:.25 D5:.25 B4:.5 D5:.5 | F#5:1 A5:3"""
BRIDGE = """
    E5:3 C5:1 | B4:3 G4:1 | A4:1 C5:1 E5:1.5 D5:.5 | B4:3 r:1
    | A5:2 G5:1 F5:1 | E5:2 G5:2 | F5:1.5 E5:.5 C5:2 | D5:1 F#5:1 A5:2"""


@dataclass(frozen=True)
class Phrase:
    loop: str
    chords: str
    """One a bar."""
    groove: str
    tunes: tuple[tuple[str, str], ...] = ()
    """(instrument role, notes)."""
    role: str = ""
    variation: str = ""
    marker: str = ""
    """Half way through."""
    fill: bool = False

    @property
    def bars(self) -> int:
        return len(self.chords.split())


_VERSE_CHORDS, _CHORUS_CHORDS = "Em C G D Em C G D", "G D Em C G D C G"
_CLIMB = Phrase("CSLoop2", "Am Bm C D", "build", (("PLead1", CLIMB),), role="Trans", fill=True)
_CHORUS = Phrase(
    "CSLoop3", _CHORUS_CHORDS, "chorus", (("PLead1", CHORUS),), "Chorus1", marker="V1", fill=True
)

FORM = (
    Phrase("CSLoopA", "Cmaj7 G Cmaj7 D", "ticking", role="IO", variation="-"),
    Phrase("CSLoop1", _VERSE_CHORDS, "verse", (("PLead1", VERSE),), marker="V1"),
    Phrase("CSLoop1", _VERSE_CHORDS, "verse", (("PLead1", VERSE), ("OLead1", ANSWER)), marker="V1"),
    _CLIMB,
    _CHORUS,
    Phrase("CSLoop1", _VERSE_CHORDS, "verse", (("SMode", SOLO),), fill=True),
    Phrase("CSLoop4", "Am Em Am Em F C F D", "ticking", (("PLead2", BRIDGE),), variation="-", marker="V2"),
    _CLIMB,
    _CHORUS,
    Phrase(
        "CSLoop3",
        _CHORUS_CHORDS,
        "chorus",
        (("PLead1", CHORUS), ("PLead2", HARMONY), ("OLead1", DESCANT)),
        role="Chorus1",
        variation="++",
        marker="V1",
    ),
    Phrase("CSLoopB", "Cmaj7 D G G", "ticking", role="IO", variation="-"),
)
