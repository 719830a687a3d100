import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.store.pgn_files import add_game


def pgn(game_id, result="1-0"):
    tags = f'[Event "Rated blitz game"]\n[Site "https://x/{game_id}"]\n[Result "{result}"]\n'
    return f"{tags}\n1. e4 {{ [%clk 0:01:00] }} 1... e5 {result}\n\n"


@given(
    earlier=st.sampled_from(["", pgn("earlier")]),
    result=st.sampled_from(["1-0", "1/2-1/2", "*"]),
    data=st.data(),
)
def test_a_game_cut_at_any_byte_ends_up_once_and_whole(tmp_path_factory, earlier, result, data):
    path, cut, later = tmp_path_factory.mktemp("pgn") / "x.pgn", pgn("cut", result), pgn("later")
    path.write_text(earlier + cut[: data.draw(st.integers(0, len(cut)))])
    for game_id, text in data.draw(st.permutations([("cut", cut), ("later", later)] * 2)):
        add_game(path, game_id, text)
    assert path.read_text() in (earlier + cut + later, earlier + later + cut)


@pytest.mark.parametrize(
    "theirs",
    [
        '[Event "Club night"]\n\n1. d4',
        "1. d4 d5",
        pgn("annotated").rstrip() + " { A fine game. }",
        pgn("saved on Windows").replace("\n", "\r\n"),
    ],
)
def test_what_the_user_wrote_in_the_file_stays(tmp_path, theirs):
    (path := tmp_path / "x.pgn").write_bytes(theirs.encode())
    add_game(path, "new", pgn("new"))
    kept, _, added = path.read_bytes().decode().rpartition("\n\n[")
    assert (kept.rstrip(), f"[{added}") == (theirs.rstrip(), pgn("new"))
