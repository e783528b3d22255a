# Clean up the demo
# Removes the interference from the input called demo.
filters:
  - {type: notch, fx: 0.11, fy: 0.07}
  - {type: notch, fx: -0.04, fy: 0.19}
features:
  threshold: 30
output:
  save: [filtered, keypoints, overlay]
