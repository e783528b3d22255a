# Remove noise
# Measures the noise and takes it out. In a recording it follows the motion.
filters:
  - {type: denoise}
output:
  save: [filtered]
