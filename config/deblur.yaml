# Undoes a slight Gaussian blur. For another blur, give its PSF:
#   --set 'filters.0.psf={shape: motion, length: 22, angle: 135}'
filters:
  - {type: wiener, psf: {shape: gaussian, sigma: 1.5}, noise: 0.005}
