# Each key that a lichess-bot config may hold, with everything that Zeitnot lacks switched off.
token: "lip_0000000000000000test"
url: "http://127.0.0.1:1/"
abort_time: 30
rate_limiting_delay: 0
move_overhead: 2000
max_takebacks_accepted: 1
quit_after_all_games_finish: false
fake_think_time: false
pgn_directory: "records"
pgn_file_grouping: "opponent"
engine:
  dir: "./engines/"
  name: "mine"
  protocol: "uci"
  debug: false
  working_dir: ""
  interpreter: "java"
  interpreter_options: ["-jar"]
  silence_stderr: false
  ponder: true
  engine_options: {cpuct: 3.1}
  xboard_options:
  homemade_options:
  uci_options:
    Move Overhead: 100
    Threads: 1
    Hash: 64
    go_commands: {nodes: 1, depth: 5}
  polyglot:
    enabled: false
    book:
      standard: [books/one.bin, books/two.bin]
      atomic: books/three.bin
    min_weight: 1
    selection: "weighted_random"
    max_depth: 20
    normalization: "none"
  draw_or_resign:
    resign_enabled: false
    resign_score: -1000
    resign_moves: 3
    resign_for_egtb_minus_two: true
    offer_draw_enabled: true
    offer_draw_score: 0
    offer_draw_moves: 10
    offer_draw_pieces: 10
    offer_draw_for_egtb_zero: true
  online_moves:
    max_out_of_book_moves: 10
    max_retries: 2
    max_depth: .inf
    chessdb_book: {enabled: false, min_time: 20, max_time: 10800, move_quality: good, min_depth: 20}
    lichess_cloud_analysis:
      enabled: false
      min_time: 20
      max_time: 10800
      move_quality: "best"
      max_score_difference: 50
      min_depth: 20
      min_knodes: 0
    lichess_opening_explorer:
      enabled: false
      min_time: 20
      max_time: 10800
      source: "masters"
      player_name: ""
      sort: "winrate"
      min_games: 10
    online_egtb: {enabled: false, min_time: 20, max_pieces: 8, source: lichess, move_quality: best}
  lichess_bot_tbs:
    syzygy: {enabled: false, paths: [tables/syzygy], max_pieces: 7, move_quality: best}
    gaviota: {enabled: false, paths: [tables/gaviota], max_pieces: 5, move_quality: best}
correspondence:
  move_time: 60
  checkin_period: 300
  disconnect_time: 150
  ponder: false
challenge:
  concurrency: 2
  games_reserved_for_humans: 1
  sort_by: "best"
  preference: "none"
  accept_bot: true
  only_bot: false
  min_increment: 0
  max_increment: 20
  min_base: 0
  max_base: 1800
  min_days: 1
  max_days: 14
  min_rating: 0
  max_rating: 4000
  rating_difference: 500
  recent_bot_challenge_age: 60
  max_recent_bot_challenges: 2
  block_list: [Somebody]
  online_block_list: ["http://127.0.0.1:1/names.txt"]
  allow_list: []
  bullet_requires_increment: false
  max_simultaneous_games_per_user: 5
  variants: [standard]
  time_controls: [bullet, blitz, rapid, classical, correspondence]
  modes: [casual, rated]
greeting:
  hello: "Hello {opponent}, I am {me}."
  goodbye: "Thank you."
  hello_spectators: "Welcome."
  goodbye_spectators: "Goodbye."
matchmaking:
  allow_matchmaking: true
  allow_during_games: false
  include_challenge_block_list: false
  challenge_variant: "random"
  challenge_timeout: 30
  challenge_initial_time: [60, 180]
  challenge_increment: [1, 2]
  challenge_days: [1, 2]
  opponent_min_rating: 600
  opponent_max_rating: 4000
  opponent_rating_difference: 300
  rating_preference: "none"
  challenge_mode: "random"
  challenge_filter: none
  block_list: [Another]
  online_block_list:
  challenge_decliner_file_name: "decliners.txt"
  overrides:
    easy:
      opponent_rating_difference:
      opponent_max_rating: 1200
      challenge_mode: casual
