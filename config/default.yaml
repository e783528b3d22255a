# Every key at its default. All are optional: a settings file needs only what it changes.

version: 1

# auto takes the GPU if there is one, and says why not otherwise. Or cuda, or cpu.
backend: auto

# keep filters each colour channel and passes alpha through. gray converts first.
color: keep

# Of the transforms: single or double.
precision: single

# What lies beyond the image's edge: reflect (a mirror), replicate (the edge pixel), wrap or zero.
border: reflect

# Applied in order. docs/filters.md lists the types and their keys. For example:
#   - {type: lowpass, shape: butterworth, cutoff: 0.25}
#   - {type: notch, fx: 0.11, fy: 0.07, radius: 0.01}
filters: []

features:
  # fast or none.
  detector: fast
  # How much brighter or darker than its centre a corner's arc must be: 1 to 255.
  threshold: 20
  # Keep a corner only if it beats its eight neighbours.
  nonmax: true
  # The values that detection maps to 0 and 255, as [low, high]. auto leaves 8-bit frames as they
  # are, and stretches each deeper frame from its darkest value to its brightest.
  range: auto

output:
  # Any of filtered, keypoints, overlay and spectrum.
  save: [filtered, keypoints]
  # same as the input, or float: unrounded and unclipped, in the input's units.
  depth: same
