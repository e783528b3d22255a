# ORB features spread over the frame, each frame matched with the one before.
color: gray
features:
  detector: orb
  max_count: 2000
  grid: {cell: 32, per_cell: 2, min_threshold: 7}
  match: {against: previous}
output:
  save: [keypoints, matches]
