# What a sweep cannot know by itself: the range of each stat.
profile:
  stats:
    hp: {min: 0, max: max_hp}
    keys: {min: 0}
