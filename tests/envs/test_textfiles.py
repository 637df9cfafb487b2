import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pencilzero.base.errors import UserError
from pencilzero.base.text import decode, read_text, stream_lines

WORDS = (
    "a",
    "4",
    "Açores",
    "Évora",
    "Köln",
    "\u2013",
    "\u201cx\u201d",
    "€",
    ".....",
    " ",
    ": ",
    "\n",
)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@given(words=st.lists(st.sampled_from(WORDS)), end=st.sampled_from(["\n", "\r\n", "\r"]))
def test_text_comes_back_as_it_was_written(tmp_path_factory, encoding, words, end):
    # UTF-16 with no byte-order mark can be told from binary data only by ten bytes or more.
    start = "abcd" if encoding.startswith("utf-16-") else "ab"
    text = f"{start}{''.join(words)}\n"
    file = tmp_path_factory.getbasetemp() / "text.txt"
    file.write_bytes(text.replace("\n", end).encode(encoding))
    assert read_text(file) == text


def test_the_end_mark_of_dos_is_dropped():
    assert decode(b"Fen: Moor\r\n" * 20 + b"\x1a", "map") == "Fen: Moor\n" * 20


def test_an_accent_far_into_a_file_is_read(tmp_path):
    (file := tmp_path / "long.txt").write_bytes(b"a b\n" * 100_000 + "Évora".encode("cp1252"))
    assert read_text(file).endswith("\nÉvora")


def test_other_files_are_refused(tmp_path):
    (file := tmp_path / "map.xlsx").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(UserError, match=r"map\.xlsx is not a text file"):
        read_text(file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_lines_are_streamed_with_their_numbers(tmp_path, encoding):
    (file := tmp_path / "long.txt").write_bytes(("é  x # note\r\n\r\n" * 20_001).encode(encoding))
    lines = itertools.islice(stream_lines(file), 2)
    assert [(line.number, line.text) for line in lines] == [(1, "é x"), (3, "é x")]


def test_the_encoding_that_a_file_declares_is_used():
    xml = '<?xml version="1.0" encoding="ISO-8859-2"?><node id="Łódź"/>'
    assert decode(xml.encode("iso-8859-2"), "map") == xml
    assert decode("表".encode("shift_jis"), "game", "Shift_JIS") == "表"
    with pytest.raises(UserError, match="game cannot be read as runes"):
        decode(b"abc", "game", "runes")
