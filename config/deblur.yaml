# Undo blur
# Sharpens a slight blur. For defocus or motion, change the shape of the PSF.
# On the command line:
#   --set 'filters.0.psf={shape: motion, length: 22, angle: 135}'
filters:
  - {type: wiener, psf: {shape: gaussian, sigma: 1.5}, noise: 0.005}
output:
  save: [filtered]
