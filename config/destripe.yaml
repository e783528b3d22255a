# Remove stripes
# Finds stripes, streaks and dead lines at any angle, and removes them.
# To look only for horizontal ones, add: --set filters.0.angle=0
filters:
  - {type: destripe}
output:
  save: [filtered]
