# Removes vertical stripes, such as a sensor's column offsets.
# For horizontal ones, add: --set filters.0.angle=0
filters:
  - {type: destripe, angle: 90}
