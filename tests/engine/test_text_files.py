import io
import subprocess
import sys

import pytest

from engine.text_files import decode_text, text_lines

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
WESTERN = bytes(range(128, 256)).decode("cp1252", errors="ignore")


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_one_accented_letter_in_a_short_text_is_read_right(encoding):
    forms = ("a: {}", "a: {}\n", "a: {0}t{0}", "hello: Ol{}!")
    texts = [form.format(letter) for letter in WESTERN for form in forms]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize("encoding", UNICODE)
def test_any_script_and_any_line_end_is_read_whole_and_line_by_line(encoding):
    raw = "a: Привет\r\nb: ♞ 😀\rc: 你好\n".encode(encoding)
    lines = ["a: Привет\n", "b: ♞ 😀\n", "c: 你好\n"]
    assert decode_text(raw) == "".join(lines)
    assert list(text_lines(io.BufferedReader(io.BytesIO(raw)))) == lines


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"", ""),
        (b"\xef\xbb\xbf", ""),
        (b"\xfe\xff\0a\0\xe9", "aé"),
        (b"a: \x81\xe9", "a: \x81é"),
    ],
)
def test_odd_bytes_are_read_without_a_complaint(raw, text, caplog):
    assert (decode_text(raw), caplog.records) == (text, [])


def test_the_engine_starts_and_plays_without_the_decoder():
    script = "import sys, engine.uci.server; engine.best_move('startpos', 1); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "engine.text_files" in modules
    assert "bs4" not in modules
