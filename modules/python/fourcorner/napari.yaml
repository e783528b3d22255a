name: fourcorner
display_name: fourcorner
contributions:
  commands:
    - id: fourcorner.jobs
      title: Restore, align and track
      python_name: fourcorner._napari:Jobs
    - id: fourcorner.read
      title: Open a microscope's file
      python_name: fourcorner._napari_layers:reader_for
  widgets:
    - command: fourcorner.jobs
      display_name: Jobs
  readers:
    - command: fourcorner.read
      filename_patterns: ["*.czi", "*.nd2", "*.lif", "*.ome.tif", "*.ome.tiff", "*.zarr"]
      accepts_directories: true
