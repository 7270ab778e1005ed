# shellcheck shell=bash
# Shared by run, check and the tools. The caller sets `root` to the project's folder.
# shellcheck disable=SC2034,SC2154

build_packages=(g++ cmake ninja-build pkgconf qt6-base-dev libqt6opengl6-dev qt6-qpa-plugins libepoxy-dev libglm-dev
  libimgui-dev libstb-dev libglfw3-dev libvtk9-dev libhdf5-dev libtomlplusplus-dev libcli11-dev nlohmann-json3-dev
  libfmt-dev libfast-float-dev libpng-dev libxxhash-dev libfontconfig-dev fonts-dejavu-core libegl1 libegl-mesa0
  libglx-mesa0 libgl1-mesa-dri libshp-dev liblzf-dev libtiff-dev zlib1g-dev libboost-dev libkissfft-dev qt6-svg-dev
  libopenmpi-dev openmpi-bin ffmpeg libteem-dev libudunits2-dev libproj-dev libicu-dev libmuparser-dev
  libassimp-dev libocct-data-exchange-dev libzip-dev libexpat1-dev libeigen3-dev python3-dev python3-numpy pybind11-dev
  libdlpack-dev)
test_packages=(libgtest-dev libgmock-dev xvfb xauth xdotool locales libqhull-dev python3-scipy python3-pytest)
extra_test_packages=(libcgal-dev python3-pandas python3-xarray python3-vtk9 python3-torch python3-ipykernel
  python3-nbclient)
package_packages=(ccache git dpkg-dev file desktop-file-utils shared-mime-info python3-venv)
lint_packages=(clang-format-19 clang-tidy-22 libomp-22-dev shellcheck git)

# Between them, these two kinds of GPU take every branch of the kernels. All seven would take minutes longer.
ci_options=(-DDYNASCOPE_WERROR=ON '-DDYNASCOPE_GPUS=75;90')

apt_get() {
  local become=()
  [ "$(id -u)" -eq 0 ] || become=(sudo)
  "${become[@]}" env DEBIAN_FRONTEND=noninteractive apt-get "$@" </dev/null
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    [ -d "$root/build" ] || echo "This is not Debian or Ubuntu, so nothing is installed. Dynascope needs the likes of: $*"
    return
  fi
  local installed missing=() package
  # With the names that they provide, since a later release may have merged a package into another.
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}, ${Provides}\n' |
    sed -n 's/ ([^)]*)//g; s/^installed //p' | tr -s ', ' '\n')
  for package in "$@"; do
    grep --quiet --line-regexp --fixed-strings "$package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}"
  apt_get update -qq || echo "Some package lists could not be updated; trying with those at hand."
  apt_get install -y -qq --no-install-recommends "${missing[@]}"
}

has_nvcc() { cmake -P "$root/cmake/FindNvcc.cmake" >/dev/null 2>&1; }
has_nvidia_driver() { [ -e /proc/driver/nvidia/version ] || nvidia-smi -L >/dev/null 2>&1; }

# Only where a driver can use it, and only from the sources that apt already has.
offer_cuda_toolkit() {
  has_nvidia_driver && command -v apt-cache >/dev/null || return 0
  cmake -P "$root/cmake/LocalGpus.cmake" >/dev/null 2>&1 || return 0
  local package major
  for package in cuda-toolkit nvidia-cuda-toolkit; do
    major=$(LC_ALL=C apt-cache policy "$package" | sed -n 's/^ *Candidate: \([0-9]*:\)\?\([0-9]*\)\..*/\2/p')
    if [ "${major:-0}" -ge 12 ]; then
      install_missing "$package" || echo "The CUDA Toolkit could not be installed."
      return
    fi
  done
}

# Usage: cache_objects_of SOURCE_FOLDER
# Builds that are first configured after this share their objects, wherever their sources lie.
cache_objects_of() {
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=$root/build/ccache CCACHE_BASEDIR=$1 CCACHE_NOHASHDIR=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

# Usage: build TARGET [CMAKE_OPTION...]
build() {
  local target=$1 cache=$root/build/CMakeCache.txt
  shift
  local options=("$@")
  # The first build for running leaves out the tests, whose packages may be missing.
  [ -f "$cache" ] || options=(-DDYNASCOPE_TESTS=OFF "$@")
  if ! grep --quiet --no-messages '^CMAKE_CUDA_COMPILER:' "$cache"; then
    has_nvcc || offer_cuda_toolkit
    if has_nvcc; then
      options+=(-DDYNASCOPE_CUDA=ON)
    else
      echo "Building the CPU back end only. For the GPU, install CUDA Toolkit 12 or later (developer.nvidia.com/cuda-downloads) and run this again."
    fi
  fi
  mkdir -p "$root/build"
  (
    flock 9
    if [ ${#options[@]} -gt 0 ] || [ ! -f "$root/build/build.ninja" ]; then
      cmake -S "$root" --preset dev "${options[@]}"
    fi
    cmake --build "$root/build" --target "$target" --parallel "$(nproc)"
  ) 9>"$root/build/.lock"
}
