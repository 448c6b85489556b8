# shellcheck shell=bash
# What build-wheel and build-tarball share. They set `root` first.

# Sets `out`, the folder for the results, and `release_options`, for CMake. Both builds lie one level below the sources,
# so the second finds its objects in the compiler cache.
prepare_release() {
  "${root:?}/scripts/setup" release
  out=$root/dist
  mkdir -p "$out"
  # shellcheck disable=SC2034
  release_options=(-DCMAKE_BUILD_TYPE=Release -DMESHWELD_CUDA=ON -DCMAKE_REQUIRE_FIND_PACKAGE_TBB=ON "$@")
  export CXX=${CXX:-/usr/bin/c++} CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=${CCACHE_DIR:-$root/build-cache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
}

# copy_loaded_libraries BUILD FOLDER: these are loaded at run time, so no tool finds that they are needed.
copy_loaded_libraries() {
  local name library
  mkdir -p "$2"
  for name in ZIP MESHOPT; do
    library=$(sed -n "s/^MESHWELD_${name}_LIBRARY:[A-Z]*=//p" "$1/CMakeCache.txt")
    cp "$library" "$2/$(patchelf --print-soname "$library")"
  done
}

# The files of the libraries that some programs or libraries need, but for the C and C++ runtimes. Every system has those,
# and its own Assimp may need a later version than ours.
needed_libraries() {
  ldd "$@" | awk '$2 == "=>" { print $3 }' | grep -vE '/lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so' | sort -u
}

# copy_notices BUILD FOLDER TARGET...: those of all that is compiled into the targets, or goes along with them.
copy_notices() {
  local loaded
  mapfile -t loaded < <(sed -nE 's/^MESHWELD_(ZIP|MESHOPT)_LIBRARY:[A-Z]*=//p' "$1/CMakeCache.txt")
  { printf '%s\n' "${loaded[@]}" && needed_libraries "$1/bin/meshweld" "${loaded[@]}"; } | "$root/scripts/notices" "$@"
}
