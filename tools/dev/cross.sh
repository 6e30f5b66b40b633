# shellcheck shell=bash disable=SC2154
# Part of ./dev: builds for another architecture, and runs the tests under qemu-user.

# The shared objects behind the development packages. ISA-L is left out: Debian lacks it for these targets.
cross_packages=("${libraries[@]/libisal-dev/libzstd1}" "${test_libraries[@]}"
  libcunit1 libpcre2-8-0 libprotobuf-c1 libutf8proc2 zlib1g libdw1 libelf1 liblzma5 libbz2-1.0)

# make_sysroot ARCHITECTURE FOLDER: unpacks the target's libraries there, leaving the machine's packages alone.
make_sysroot() {
  local sysroot=$2 state=$2.apt package link
  [[ -d $sysroot ]] && return
  say "fetching the libraries for $1"
  mkdir -p "$state/lists/partial"
  local apt=(apt-get -qq -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State::lists=$state/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$state")
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" download "${cross_packages[@]}")
  for package in "$state"/*.deb; do
    dpkg -x "$package" "$state/root"
  done
  # Of the C library, only the modules that iconv loads. The rest comes with the cross compiler.
  (mkdir "$state/libc" && cd "$state/libc" && "${apt[@]}" download libc6 && dpkg -x ./*.deb .)
  mv "$state"/libc/usr/lib/*/gconv "$state/root/gconv"
  find "$state/root" -type l -lname '/*' | while read -r link; do
    ln -sf "$sysroot$(readlink "$link")" "$link"
  done
  mv "$state/root" "$sysroot"
  rm -r "$state"
}

# test_cross ARCHITECTURE TRIPLET QEMU [CTEST OPTIONS]
test_cross() {
  local tree=build-$1 sysroot=$root/build-$1/sysroot
  local folders=$sysroot/usr/lib/$2:$sysroot/lib/$2
  need_packages qemu-user "gcc-$2" "libc6-dev-$1-cross"
  make_sysroot "$1" "$sysroot"
  configure "$tree" -DPERFCONV_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$2-gcc" \
    -DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_LIBRARY_ARCHITECTURE="$2" -DCMAKE_FIND_ROOT_PATH="$sysroot" \
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY \
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$folders" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="$3;-L;/usr/$2;-E;GCONV_PATH=$sysroot/gconv;-E;LD_LIBRARY_PATH=/usr/$2/lib:$folders"
  compile "$tree"
  if [[ $# -gt 3 ]]; then
    run_tests "$tree" "${@:4}"
    return
  fi
  # Emulation is slow, so the command's tests and the long seeded ones run only when they are asked for.
  run_tests "$tree" --label-regex 'unit|fuzz' --exclude-regex 'aggregate_(gate|runs)|never_invents'
  PERFCONV=$root/build/perfconv PYTHONPATH=$root/tests \
    python3 -B "$root/tests/cross/same_output.py" "$root/$tree/tests/perfconv" 2
}

command_test_cross() {
  need_test_tools
  command_build
  [[ ${1:-s390x} =~ ^(s390x|armhf)$ ]] || die "the targets are s390x and armhf"
  [[ ${1:-s390x} != s390x ]] || test_cross s390x s390x-linux-gnu qemu-s390x "${@:2}"
  [[ ${1:-armhf} != armhf ]] || test_cross armhf arm-linux-gnueabihf qemu-arm "${@:2}"
}
