engine:
  external: true
  protocol: python
  name: greedy.py

challenge:
  modes: [casual]
  accept_bot: true
