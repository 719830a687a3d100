"""What a typed text means. The engine's reader and the pages' are both held to these cases."""

import chess

KNIGHTS = "4k3/P7/8/8/8/5N2/8/1N2K2R w K - 0 1"
PAWN_AND_BISHOP = "4k3/8/8/8/2n5/1P6/8/4KB2 w - - 0 1"
PAWN = "4k3/8/8/8/2n5/1P6/8/4K3 w - - 0 1"
BISHOP = "4k3/8/8/8/2n5/8/8/4KB2 w - - 0 1"
PAWN_OR_BISHOP_TO_B5 = "4k3/8/8/8/1P6/8/8/4KB2 w - - 0 1"
BISHOP_TO_C3 = "4k3/8/8/8/8/8/1P1B4/4K3 w - - 0 1"
EN_PASSANT = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2"
CHESS960 = "4k3/8/8/8/8/8/8/RK5R w HA - 0 1"

# A position, texts separated by commas, and the moves that each of them could be.
_ROWS = [
    (chess.STARTING_FEN, "e4,E4,1. e4,1.e4,1 e4,e2e4,E2E4,e2-e4,e2 e4,Pe4, e4!? ,e4+-", "e4"),
    (chess.STARTING_FEN, "b4,B4,b2b4,B2B4", "b4"),
    (chess.STARTING_FEN, "Nc3,nc3,NC3,b1c3,B1C3,Nb1\u2013c3,\u2658c3,12... Nc3,…Nc3", "Nc3"),
    (chess.STARTING_FEN, "e5,Sf3,f3f4,Bb1c3,e4=Q,--,0000,O-O,1-0,1.,,e4 e5 Nf3", ""),
    (KNIGHTS, "Ng5,Nfg5,N3g5,Nf3g5,Nf3-g5,nfg5", "Ng5"),
    (KNIGHTS, "Nbd2,Nb1d2,N1d2,b1d2", "Nbd2"),
    (KNIGHTS, "Nd2,nd2", "Nbd2 Nfd2"),
    (KNIGHTS, "a8,a7a8,a8+", "a8=B a8=N a8=Q+ a8=R+"),
    (KNIGHTS, "a8=Q,a8Q,a8q,a7a8q,a8(Q),a8/Q+", "a8=Q+"),
    (KNIGHTS, "O-O,0-0,o-o,OO,e1g1,e1h1,Ke1-g1,7. 0-0,O - O", "O-O"),
    (KNIGHTS, "O-O-O,Kg1,Kh1,a8=K,Ncd2", ""),
    (PAWN_AND_BISHOP, "bxc4,bc4,b3xc4,b:c4", "bxc4"),
    (PAWN_AND_BISHOP, "Bxc4,Bc4,BXC4,Bf1\xd7c4", "Bxc4"),
    (PAWN, "Bxc4,Bc4,c4", ""),
    (BISHOP, "bxc4,bc4", "Bxc4"),
    (PAWN_OR_BISHOP_TO_B5, "bb5,Bb5", "Bb5+"),
    (BISHOP_TO_C3, "b2c3", ""),
    (EN_PASSANT, "exd6,ed6,exd6 e.p.,exd6ep,2. exd6e.p.+", "exd6"),
    (CHESS960, "b1h1,b1g1,O-O", "O-O"),
    (CHESS960, "b1a1,O-O-O", "O-O-O"),
    (CHESS960, "b1c1", "Kc1"),
]
CASES = [(fen, text, moves.split()) for fen, texts, moves in _ROWS for text in texts.split(",")]
