# Removes print screens from scans, and other periodic noise.
# A photo that is only a small part of its page must be cropped out first.
filters:
  - {type: deperiodic, partial: true}
