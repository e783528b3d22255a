# Remove print screen
# Removes the dots of printed photos from scans, and other periodic noise.
filters:
  - {type: deperiodic}
  - {type: descreen}
output:
  save: [filtered]
