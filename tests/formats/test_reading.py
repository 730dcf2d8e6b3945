"""Each format's quirks, in files that are all called `.txt` unless the name matters."""

import bz2

import pytest

from ritornello.errors import FormatError
from ritornello.model.time import SECOND
from tests.formats.making import beats, labels

TWO = {"section": [(0, 10.5, "intro"), (10.5, 62.5, "verse one")]}


def svl(points, *, dimensions=1, rate=48000):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE sonic-visualiser>\n<sv><data>\n'
        f'<model id="2" sampleRate="{rate}" type="sparse" dimensions="{dimensions}" dataset="1"/>\n'
        '<dataset id="1">\n' + "".join(f"<point {point}/>\n" for point in points) + "</dataset></data></sv>"
    )


SHORT_TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"

0
70
<exists>
1
"IntervalTier"
"section"
0
70
3
0
10.5
"intro"
1.05e1
62.5
"verse one"
62.5
70
"\""""

EAF = """<ANNOTATION_DOCUMENT><TIME_ORDER>
<TIME_SLOT TIME_SLOT_ID="a" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="b" TIME_VALUE="10500"/>
<TIME_SLOT TIME_SLOT_ID="c" TIME_VALUE="62500"/><TIME_SLOT TIME_SLOT_ID="loose"/></TIME_ORDER>
<TIER TIER_ID="section"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="1" TIME_SLOT_REF1="a" TIME_SLOT_REF2="b">
<ANNOTATION_VALUE>intro</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="2" TIME_SLOT_REF1="b" TIME_SLOT_REF2="c">
<ANNOTATION_VALUE>verse one</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""

SAMPLES = {
    "audacity": "0.000000\t10.500000\tintro\n\\\t100.0\t4000.0\n10.500000\t62.500000\tverse one\n",
    "lab": "0 10.5 intro\n  10.5   62.5 verse one\n",
    "harmonix": "0.0 intro\n10.5 verse one\n62.5 end\n",
    "salami": "0.0\tintro\n10.5\tverse one\n62.5\tEnd",
    "chorus": '0\t1050\t"intro"\n1050\t6250\t"verse one"\t(+1)\n',
    "sv-csv": "0.000000000,1,10.500000000,intro\n10.500000000,2,52.000000000,verse one",
    "csv": "start,end,label\n0,10.5,intro\n10.5,62.5,verse one\n",
    "bare-csv": "0;10,5;intro\n10,5;62,5;verse one\n",
    "svl": svl(
        ['frame="0" label="intro"', 'frame="504000" label="verse one"', 'frame="3000000" label="end"']
    ),
    "textgrid": SHORT_TEXTGRID,
    "elan": EAF,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_recognised_by_content(reading, name):
    result = reading(SAMPLES[name])
    assert (result.format.name, labels(result.annotation), result.problems) == (name, TWO, ())


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("utf-16-be", "\n"), ("cp1252", "\r\n")]
)
def test_any_encoding_and_line_ending(reading, name, encoding, ending):
    content = SAMPLES[name].replace("intro", "Entrée à ½").replace("\n", ending).encode(encoding)
    result = reading(content, "Прелюдия é.txt")
    assert labels(result.annotation) == {"section": [(0, 10.5, "Entrée à ½"), TWO["section"][1]]}
    assert result.assumed_encoding == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("label", ["é", "ñ", "çà", "×2", "90°", "ÄÖÜß", "it’s", "€"])
def test_one_short_western_label(reading, label, encoding):
    assert labels(reading(f"0\t1\t{label}".encode(encoding)).annotation) == {"section": [(0, 1, label)]}


def test_another_code_page_is_named_as_the_doubt_and_can_be_given(reading):
    content = "0\t1\tx\n1\t2\tПрипев\n".encode("cp1251")
    (problem,) = reading(content).problems
    assert problem.line == 2 and "Windows-1252" in problem.message and "Ïðèïåâ" in problem.message
    assert labels(reading(content, encoding="cp1251").annotation)["section"][1][2] == "Припев"


@pytest.mark.parametrize(
    "text",
    [
        "My song\n\nSTART;End;Label\n0;10,5;intro\n;;\n10,5;1:02,5;verse one\n",
        "sep=;\nLabel;Start time (s);End_Time\nintro;0:00;0:10.5\nverse one;0:10.5;0:01:02.5\n",
        '"start", "end", "label"\n"0", "10,5", "intro"\n"10,5", "62,5", "verse one"\n',
        "start (ms)\tend (ms)\tname\n0\t10500\tintro\n10500\t62500\tverse one\n",
        "TIME,VALUE,DURATION,LABEL\n0,1,10.5,intro\n10.5,2,52,verse one\n",
        "time,section\n0,intro\n10.5 s,verse one\n1m2.5s,END\n",
        "Beginn;Ende;Abschnitt\n0;10,5;intro\n10,5;62,5;verse one\n",
        "start end label\n0 10.5 intro\n10.5 62.5 verse one\n",
        "#,start,end,label\n1,10.5,62.5,verse one\n#,start,end,label\n2,０,１０．５,intro\n",
        "# made by hand\n0,0 10,5 intro\n10,5\t1:02,5 verse one\n",
        "0,10.5000004,intro\n10.5,62.5,verse one\n",
        "0;1;10,5;intro\n10,5;2;52;verse one\n",
    ],
)
def test_tables_as_people_save_them(reading, text):
    result = reading(text, "sheet.csv")
    assert labels(result.annotation) == TWO
    assert not any(problem.skipped for problem in result.problems)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start,end,label\n0,5,10,25,intro\n", "commas both separate the cells and mark decimals"),
        ("0,5,10,25,intro\n10,25,20,75,verse\n", "commas both|ambiguous"),
        ("0 10 intro\n10 5 verse\n15 5 chorus\n", "ambiguous whether '5' is an end, a length"),
        ("frame,label\n44100,intro\n", "sample frames"),
        ("file,start,end,label\na,0,1,x\nb,0,1,y\n", "names several tracks"),
        ("start,end,label\n", "no labels"),
        ("", "empty"),
        ("Dear diary,\nnothing today.\n", "known format"),
        (b"PK\x03\x04\x14\0", "Save the sheet as CSV"),
        (b"ooBinaryFile\x08TextGrid", "Save as text file"),
        ('{"name": "package"}', "not JAMS"),
        (EAF[:200], "XML is damaged"),
    ],
)
def test_what_cant_be_read_names_the_file_and_the_cause(reading, text, cause):
    with pytest.raises(FormatError, match=rf"file\.txt: .*({cause})"):
        reading(text)


def test_a_separator_of_thousands_is_never_taken_for_decimals(reading):
    result = reading("start;end;label\n0,5;1.234;a\n1.234,5;1 300,25;b\n")
    assert labels(result.annotation) == {"section": [(1234.5, 1300.25, "b")]}
    assert "'1.234' is ambiguous" in str(result.problems[0])


def test_whole_seconds_with_a_separator_of_thousands_are_ambiguous(reading):
    result = reading("0\t540\ta\n540\t1,080\tb\n1,080\t1,500\tc\n")
    assert labels(result.annotation) == {"section": [(0, 540, "a")]}
    assert [problem.line for problem in result.problems if "is ambiguous" in problem.message] == [2, 3]
    assert labels(reading("0\t540\ta\n540\t612.345\tb\n").annotation)["section"][1] == (540, 612.345, "b")


def test_a_space_between_thousands_doesnt_split_a_cell(reading):
    result = reading("0\t1 075,5\ta\n1\u202f075,5\t1 200\tb\n")
    assert labels(result.annotation) == {"section": [(0, 1075.5, "a"), (1075.5, 1200, "b")]}


def test_an_empty_first_cell_doesnt_let_the_next_pass_for_the_time(reading):
    result = reading("0.5\t1\t1\n\t2\t1\n1.5\t3\t1\n2.0\t4\t1\n2.5\t1\t2\n3.0\t2\t2\n")
    assert result.annotation.grid.positions.tolist() == [1, 3, 4, 1, 2]
    assert [str(problem) for problem in result.problems] == ["line 2: a time is missing; skipped"]


def test_good_rows_are_kept_and_bad_ones_listed_by_line(reading):
    rows = [
        "#REF!,1,a",
        "0,10.5,intro",
        "soon,12,b",
        "20,15,c",
        "-4,2,d",
        "1,99999,e",
        '10.5,62.5,"verse one',
        "nan,1,f",
    ]
    for header in ("start,end,label", ""):
        result = reading("\n".join([header, *rows]))
        assert labels(result.annotation) == TWO
        assert [problem.line for problem in result.problems if problem.skipped] == [2, 4, 5, 6, 7, 9]


def test_the_label_decides_the_lane_and_others_keep_their_text(reading):
    text = "0\t8\tCSLoop1\n2\t6\t-\n4\t4\tV1\n8\t9.123456789\tV1\n9.5\t10\tcsloop1\n3\t3\tcough\n10\t11\t\n"
    assert labels(reading(text).annotation) == {
        "loop": [(0, 8, "CSLoop1")],
        "marker": [(4, 4, "V1")],
        "variation": [(2, 6, "-")],
        "section": [(8, 9.123456789, "V1"), (9.5, 10, "csloop1"), (10, 11, "")],
        "section points": [(3, 3, "cough")],
    }


def test_labels_that_break_the_scheme_are_kept_aside(reading):
    result = reading("0 8 CSLoop1\n0 8 CSLoop1\n6 9 CSLoop2\n0 4 Chorus1\n2 5 Chorus2\n2 5 IO\n")
    assert labels(result.annotation) == {
        "loop": [(0, 8, "CSLoop1")],
        "role": [(0, 4, "Chorus1"), (2, 5, "IO")],
        "loop (overlapping)": [(6, 9, "CSLoop2")],
        "role (overlapping)": [(2, 5, "Chorus2")],
    }
    assert [problem.line for problem in result.problems] == [2, 3, 5]


def test_numbers_and_hashes_are_labels_in_a_lab_file(reading):
    assert labels(
        reading("0.0\t0.07\t#\n0.07\t10.75\t12\n10.75\t23\t16\n23\t30\t16\n", "x.lab").annotation
    ) == {"section": [(0, 0.07, "#"), (0.07, 10.75, "12"), (10.75, 23, "16"), (23, 30, "16")]}


def test_regions_may_lack_a_label_and_then_their_value_serves(reading):
    assert labels(reading("5.5,1,6.0,chorus\n13.75,2,7.5").annotation) == {
        "section": [(5.5, 11.5, "chorus"), (13.75, 21.25, "")]
    }
    points = ['frame="0" value="1" duration="100" label=""', 'frame="100" value="2" duration="50" label=""']
    session = bz2.compress(svl(points, dimensions=3, rate=100).encode())
    assert labels(reading(session).annotation) == {"section": [(0, 1, "1"), (1, 1.5, "2")]}


def test_doubled_instants_are_merged_and_a_bad_one_listed(reading):
    points = ['frame="0" label="A"', 'frame="0" label=""', 'frame="x"', 'frame="480000" label="end"']
    result = reading(svl(points))
    assert labels(result.annotation) == {"section": [(0, 10, "A")]}
    assert [(problem.line, problem.skipped) for problem in result.problems] == [(7, False), (8, True)]


def test_a_list_of_starts_may_lack_an_end_or_have_several(reading):
    text = "0.5 intro\n10 end\n12 end\n20 outro\n"
    assert labels(reading(text, duration=30 * SECOND).annotation) == {
        "section": [(0.5, 10, "intro"), (20, 30, "outro")]
    }
    assert labels(reading(text).annotation)["section points"] == [(20, 20, "outro")]


def test_raw_salami_gives_every_level_and_the_leads(reading):
    rows = [
        "0\tSilence",
        "0\tA, a, Intro, (piano",
        "8\tb, piano)",
        "16\tB, a', (voice), bass)",
        "24\tc, (sax",
        "30\tEnd",
    ]
    result = reading("\n".join(rows))
    assert labels(result.annotation) == {
        "upper": [(0, 16, "A"), (16, 30, "B")],
        "lower": [(0, 8, "a"), (8, 16, "b"), (16, 24, "a'"), (24, 30, "c")],
        "function": [(0, 16, "Intro"), (16, 30, "no_function")],
        "lead": [(0, 16, "piano"), (16, 24, "bass"), (16, 24, "voice"), (24, 30, "sax")],
    }
    assert {problem.line for problem in result.problems} == {2, 4, 5}
    assert list(labels(reading("0\tA\n9\tEnd", "textfile1_uppercase.txt").annotation)) == ["upper"]


def test_a_key_change_in_a_chorus_file_becomes_a_note(reading):
    assert [s.note for s in reading(SAMPLES["chorus"]).annotation.segments("section")] == ["", "(+1)"]


@pytest.mark.parametrize(
    "text",
    [
        "0.5\t3\n1.0\t1\n1.5\t2\n2.0\t3\n",
        "0.5\t3\t1\n1.0\t1\t2\n1.5\t2\t2\n2.0\t3\t2\n",
        "t;beat\n0,5;3\n1,0;1\n1,5;2\n2,0;3\n",
        "5.0e-01 3.000e+00\n1.0e+00 1.000e+00\n1.5e+00 2.000e+00\n2.0e+00 3.000e+00\n",
        "0.5,1.3\n1.0,2.1\n1.5,2.2\n2.0,2.3\n",
        "0.5\t0.5\t3\n1.0\t1.0\t1\n1.5\t1.5\t2\n2.0\t2.0\t3\n",
    ],
)
def test_beats_become_the_grid(reading, text):
    annotation = reading(text).annotation
    assert (beats(annotation), labels(annotation)) == ([(0.5, 3), (1, 1), (1.5, 2), (2, 3)], {})


def test_bare_times_are_beats_and_numbered_instants_bars_unless_they_are_far_apart(reading):
    assert beats(reading("0,52\n1,04\n1,56\n2,08\n").annotation) == [
        (0.52, 0),
        (1.04, 0),
        (1.56, 0),
        (2.08, 0),
    ]
    bars = "".join(f"{2 * bar}.0,{bar}\n" for bar in range(1, 20))
    assert beats(reading(bars).annotation) == [(2 * bar, 1) for bar in range(1, 20)]
    assert labels(reading("0 1\n20 2\n40 1\n60 end\n").annotation) == {
        "section": [(0, 20, "1"), (20, 40, "2"), (40, 60, "1")]
    }


def test_a_textgrid_that_is_cut_short_keeps_what_came_before(reading):
    result = reading(SHORT_TEXTGRID[: SHORT_TEXTGRID.index('"verse')])
    assert labels(result.annotation) == {"section": TWO["section"][:1]}
    assert "line 17: the file is cut short" in str(result.problems[0])


def test_elan_dependent_tiers_take_their_parents_times(reading):
    tier = """<TIER TIER_ID="mood"><REF_ANNOTATION ANNOTATION_ID="3" ANNOTATION_REF="2">
    <ANNOTATION_VALUE>calm</ANNOTATION_VALUE></REF_ANNOTATION>
    <REF_ANNOTATION ANNOTATION_ID="4" ANNOTATION_REF="4"/>
    <ALIGNABLE_ANNOTATION ANNOTATION_ID="5" TIME_SLOT_REF1="c" TIME_SLOT_REF2="loose"/>
    </TIER></ANNOTATION_D"""
    result = reading(EAF.replace("</ANNOTATION_D", tier))
    assert labels(result.annotation) == TWO | {"mood": [(10.5, 62.5, "calm")]}
    assert [problem.line for problem in result.problems] == [11, 12]
