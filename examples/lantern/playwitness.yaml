# What a sweep cannot know by itself: the range of each stat, that reaching
# the objective should get the player further, and that a door takes a key.
profile:
  stats:
    hp: {min: 0, max: max_hp}
    keys: {min: 0}
  won: [won]
  keys: keys
