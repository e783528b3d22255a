#!/usr/bin/env bash
# Installs the Python package into a fresh environment outside the checkout, and tests it there.
# Usage: tests/package/wheel_test.sh wheel|clone [PACKAGE...]
# `wheel` takes what scripts/wheel built, and `clone` builds what is committed. The packages, such as
# torch, are installed too.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python3 -m venv environment
export PATH=$work/environment/bin:$source/build/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1

case $1 in
  wheel)
    pip install --quiet "$source"/build/dist/*.whl
    # Beside its own files, it may need only what every Linux has, and cuFFT.
    needed=$(ldd environment/lib/*/site-packages/fourcorner/*.so | grep '=>' | grep -v fourcorner.libs)
    if grep -vE '^\s*lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+|cufft|nvJitLink)\.so' <<<"$needed"; then exit 1; fi
    ;;
  clone) pip install --quiet "git+file://$source" ;;
  *) exit 2 ;;
esac

# First with nothing else installed.
sed -n "/^\`\`\`python\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$source/README.md" | python - | grep 'corners'
if [[ $1 == wheel ]]; then
  # Each extra must do without the other, and without what the tests bring.
  if python -m fourcorner a.czi -o a.ome.tif -c align 2>said; then exit 1; fi
  grep -F 'fourcorner[microscopy]' said
  wheel=$(echo "$source"/build/dist/*.whl)
  python3 -m venv viewer
  viewer/bin/pip install --quiet "${wheel}[napari]"
  xvfb-run -a viewer/bin/python -c "import napari; napari.Viewer().window.add_plugin_dock_widget('fourcorner')"
  pip install --quiet "${wheel}[microscopy]" pytest scipy
  python -B -m pytest --quiet "$source/tests/python/manual_test.py" -k makers_formats
fi
pip install --quiet --requirement "$source/tests/python/requirements.txt" "${@:2}"
# The pages' commands do not use the package.
python -B -m pytest --quiet "$source/tests/python" -k 'not commands and not pages'
