# One of the two dies of an Atlas A3 card. Its platform files are A2's but for their names. Sources are named in a2.yaml.
extends: a2.yaml

power:
  rest: 2.5 W # anchored: both dies of one card idle at 162.6 W
