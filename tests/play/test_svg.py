from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pencilzero.envs.core.picture import Disc, Label, Patch, Picture, Stroke, box
from pencilzero.envs.registry import built_in, rules_of
from pencilzero.reports.svg import SCALE, frame_of, to_svg

coordinates = st.floats(-50, 50)
points = st.tuples(coordinates, coordinates)


def elements(picture, tag="*", **options):
    return ElementTree.fromstring(to_svg(picture, **options)).findall(f".//{{*}}{tag}")


@given(st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1))
def test_any_text_stays_text(text):
    text = f'"><script>{text}'
    picture = Picture([Label((0, 0), text, target=text)])
    assert [label.text for label in elements(picture, "text")] == [text]
    assert [e.get("data-target") for e in elements(picture, "circle", targets=True)] == [text]


def test_letters_that_xml_forbids_are_left_out():
    assert elements(Picture([Label((0, 0), "a\0\x1b\ud800b")]), "text")[0].text == "ab"


@given(st.lists(points, min_size=1), points, st.floats(0, 5))
def test_the_frame_holds_every_shape(line, centre, radius):
    frame = frame_of(Picture([Stroke(line), Disc(centre, radius)]))
    for x, y in [*line, *box(centre, 2 * radius, 2 * radius)]:
        assert frame.x < x * SCALE < frame.x + frame.width
        assert frame.y < y * SCALE < frame.y + frame.height


def test_a_line_bends_the_same_way_from_either_end():
    def control_point(*ends):
        start, curve = elements(Picture([Stroke(ends)]), "path")[0].get("d")[1:].split("q")
        return [int(a) + int(b) for a, b in zip(start.split(), curve.split())]

    assert control_point((0, 0), (4, 0)) == control_point((4, 0), (0, 0)) != [200, 0]


def test_a_shape_without_ink_is_only_a_target():
    picture = Picture([Patch(box((0, 0)), ink=None, target="a1")])
    assert not elements(picture, "path") + elements(picture, "polygon")
    assert len(elements(picture, "polygon", targets=True)) == 1


def test_an_empty_picture_is_a_blank_sheet():
    assert not elements(Picture(), "g")


@pytest.mark.parametrize("name", built_in())
def test_every_start_is_a_small_file_with_all_its_targets(name):
    rules = rules_of(name)()
    picture = rules.draw(rules.setup())
    drawn = {element.get("data-target") for element in elements(picture, targets=True)}
    assert drawn == {shape.target for shape in picture.shapes} | {None}
    assert len(to_svg(picture)) < 60_000
