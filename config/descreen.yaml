# Removes print screens from scans, also from a photo among text, and other periodic noise.
filters:
  - {type: deperiodic, partial: true}
