# shellcheck shell=bash
# What test-packages and test-compatibility share.

# Sets `work`. The folder goes when the script ends.
enter_work_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
}

# Shows a command's output only if it fails.
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && echo "failed: $*" && exit 1; }; }

# expect TEXT COMMAND...
expect() {
  local want=$1 got
  shift
  got=$("$@" 2>&1) || true
  [[ $got == *"$want"* ]] || { echo "$*: expected '$want', but got: $got" && exit 1; }
}

# consume EXAMPLES BUILD [CMAKE OPTION...]: builds the consumer project of the examples, and runs what needs no files.
consume() {
  local examples=$1 build=$2
  shift 2
  quietly cmake -G Ninja -S "$examples/consumer" -B "$build" "$@"
  quietly cmake --build "$build"
  expect "4 vertices, 6 indices" "$build/structs"
  expect "4 vertices" "$build/weld_c"
}

use_pkg_config() {
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name meshweld.pc)")
  LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
  export PKG_CONFIG_PATH LD_LIBRARY_PATH
}

# use_installed PREFIX EXAMPLES: builds and runs the examples with CMake and with pkg-config. The samples are in data/.
use_installed() (
  prefix=$1 examples=$2
  expect "864 -> 144" "$prefix/bin/meshweld" data/torus.stl -o out.ply
  consume "$examples" consumer -DCMAKE_PREFIX_PATH="$prefix" -DWITH_FORTRAN=ON
  expect "144 vertices" consumer/files data/cracked.stl out.ply
  expect "4 vertices" consumer/weld_fortran
  MESHWELD_UPDATE_GOLDEN=1 quietly consumer/golden_test
  if ldd consumer/structs | grep -E 'assimp|tinyobj|meshweld_io|libz'; then echo "meshweld::weld pulls in a format" && exit 1; fi

  use_pkg_config "$prefix"
  read -ra flags < <(pkg-config --cflags --libs meshweld)
  quietly cc -std=c99 -pedantic -Werror "$examples/weld.c" "${flags[@]}" -o by-hand
  expect "4 vertices" ./by-hand
  read -ra flags < <(pkg-config --cflags --libs meshweld-io)
  quietly c++ -std=c++20 "$examples/files.cpp" "${flags[@]}" -o by-hand
  expect "144 vertices" ./by-hand data/cracked.stl out.ply
  read -ra flags < <(pkg-config --cflags --libs meshweld-fortran)
  quietly gfortran "$examples/weld.f90" "${flags[@]}" -o by-hand
  expect "4 vertices" ./by-hand
)
