# shellcheck shell=bash
# Sourced by the other scripts: what each job needs on Debian or Ubuntu, and how to get it.
# shellcheck disable=SC2034

build_packages=(
  g++ cmake ninja-build ccache pkg-config
  libopencv-dev libfftw3-dev libhwy-dev libxcb1-dev
  qt6-base-dev qt6-qpa-plugins qt6-wayland libgl-dev fonts-dejavu-core
  libavcodec-dev libavformat-dev libswresample-dev libswscale-dev
  libjpeg-dev libpng-dev libisal-dev libtiff-dev libwebp-dev libheif-dev libexiv2-dev libpugixml-dev
  libcfitsio-dev libyaml-cpp-dev libcli11-dev nlohmann-json3-dev libspdlog-dev libfmt-dev
  libgtest-dev libgmock-dev libbenchmark-dev
)
test_packages=(
  ffmpeg imagemagick libimage-exiftool-perl libheif-examples python3-tifffile strace
  libffmpeg-nvenc-dev
  xvfb xauth xdotool openbox wmctrl weston desktop-file-utils libxcb-cursor0
)
python_packages=(python3-dev python3-venv)
lint_packages=(clang-format shellcheck git)
# For CI only: installing Slurm and munge may start services.
ci_packages=(slurmctld slurmd slurm-client munge dpkg-dev file)

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Some CUDA toolkits come without nvJPEG. Its header is all that the build needs.
fetch_nvjpeg_header() {
  local version folder=$PWD/build/nvjpeg
  command -v nvcc >/dev/null && command -v micromamba >/dev/null || return 0
  [[ ! -e $(dirname "$(realpath "$(command -v nvcc)")")/../include/nvjpeg.h ]] || return 0
  version=$(nvcc --version | sed -n 's/.*release \([0-9]*\).*/\1/p')
  [[ -d $folder ]] ||
    micromamba create --yes --quiet --no-deps --prefix "$folder" -c conda-forge "libnvjpeg-dev=$version" ||
    return 0
  FOURCORNER_NVJPEG_INCLUDE=$folder/targets/$(uname -m)-linux/include
  export FOURCORNER_NVJPEG_INCLUDE
}

# The tests of RTSP need a real server, which Debian does not have. Without it they are skipped.
fetch_mediamtx() {
  local folder=$PWD/build/mediamtx
  command -v micromamba >/dev/null || return 0
  [[ -d $folder ]] ||
    micromamba create --yes --quiet --no-deps --prefix "$folder" -c conda-forge mediamtx ||
    return 0
  export PATH=$PATH:$folder/bin
}

# Makes build/python, with what the Python package's build and tests need.
make_python_environment() {
  [[ -x build/python/bin/pip ]] || python3 -m venv build/python
  build/python/bin/pip install --quiet --disable-pip-version-check -r tests/python/requirements.txt
  with_python=(-DFOURCORNER_PYTHON=ON "-DPython_EXECUTABLE=$PWD/build/python/bin/python")
}

# Sets the ending of Clang's names. From version 22, clang-tidy skips the system's headers, which
# halves its time.
choose_clang() {
  version=-22
  apt-cache show "clang-tidy$version" &>/dev/null || version=
}
