# Zeitnot's settings. Every key is optional, and docs/config.md lists them all.
# The names are lichess-bot's. Keep the token out of this file: `zeitnot init` saves it beside it.

url: https://lichess.org
abort_time: 30 # seconds to wait for an opponent's first move

challenge:
  concurrency: 2 # games at once
  variants: [standard, chess960, fromPosition, antichess, atomic, crazyhouse, horde,
    kingOfTheHill, racingKings, threeCheck]
  time_controls: [bullet, blitz, rapid, classical] # and correspondence, if you like
  modes: [casual, rated]
  accept_bot: true
  max_base: 1800 # seconds
  max_increment: 20

matchmaking:
  allow_matchmaking: false # true challenges other bots when idle
  challenge_timeout: 10 # idle minutes

# To meet each person at their own rating in casual games, add this line:
# engine: {rating: opponent}

greeting:
  hello: "Hello {opponent}, I am {me}. Have a good game, and type !help to see what I can tell you."
  goodbye: "Thanks for the game."
  turning_point: true # tells a person afterwards what decided the game
