# Find corners
# Marks FAST's corners in each frame, and writes their places to a table.
output:
  save: [keypoints, overlay]
