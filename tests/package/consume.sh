#!/usr/bin/env bash
# Builds and runs the README's example as a project of its own, from the README's code blocks.
#
#   consume.sh archive BUILD WORK     against the CPack archive of a finished build
#   consume.sh fetch REPOSITORY WORK  with FetchContent, from the last commit of a local repository
set -euo pipefail
readme=$(realpath "$(dirname "$0")/../../README.md")
mode=$1 from=$(realpath "$2")
rm -rf "$3" && mkdir -p "$3" && cd "$3"

# block LANGUAGE N: the README's Nth code block in that language.
block() {
  awk -v fence='```'"$1" -v wanted="$2" \
    '/^```/ { inside = !open && $0 == fence && ++seen == wanted; open = !open; next } inside' "$readme"
}

block proto 1 >video.proto
block cpp 1 >main.cc
options=(-DCMAKE_BUILD_TYPE=Release)
case $mode in
  archive)
    cpack --config "$from/CPackConfig.cmake" -B packed >/dev/null
    mkdir prefix && tar -xf packed/rowloom-*.tar.gz -C prefix --strip-components=1
    block cmake 1 >CMakeLists.txt
    options+=("-DCMAKE_PREFIX_PATH=$PWD/prefix")
    ;;
  fetch)
    fetch=$(block cmake 2 | sed -E "s|(GIT_REPOSITORY) [^ )]+|\1 file://$from|
      s|(GIT_TAG) [^ )]+|\1 $(git -C "$from" rev-parse HEAD)|")
    project=$(block cmake 1)
    grep -q FetchContent_MakeAvailable <<<"$fetch"
    echo "${project/'find_package(rowloom REQUIRED)'/"$fetch"}" >CMakeLists.txt
    ;;
esac
command -v ninja >/dev/null && options+=(-G Ninja)
command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)

cmake -S . -B build --log-level=WARNING "${options[@]}"
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)"
# A second run finds the first one's files.
for _ in 1 2; do
  build/videos | diff - <(block text 1)
done
echo "The README's example prints what the README says."
