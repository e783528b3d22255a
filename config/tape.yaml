# Clean up analog video
# Removes interference from the brightness, and leaves the colour as it is.
color: luma
filters:
  - deperiodic
output:
  save: [filtered]
