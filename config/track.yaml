# Track corners
# Follows corners from frame to frame, each with a lasting id.
color: gray
features:
  track: true
  grid: {cell: 24, per_cell: 1, min_threshold: 10}
output:
  save: [tracks]
