# shellcheck shell=bash disable=SC2154
# Part of ./dev: builds for other systems with zig, and packs the archives of a release.
#
# An archive depends only on the commit, the libraries' sources and the version of zig: its files have the time of
# the commit, a fixed order and no owner, and no path of this machine is compiled in.

zig_version=0.15.2

# The archives, and zig's targets for each. Two targets make a universal build.
declare -A release_targets=(
  [linux-x86_64]=x86_64-linux-musl
  [linux-arm64]=aarch64-linux-musl
  [windows-x86_64]=x86_64-windows-gnu
  [macos-universal]="aarch64-macos.11.0 x86_64-macos.11.0"
)

need_zig() {
  need_packages cmake ninja-build protobuf-c-compiler
  need_conda zig "zig=$zig_version"
  [[ $(zig version) = "$zig_version" ]] || die "this takes zig $zig_version, and PATH has $(zig version)"
  need_sources
}

zig_library() {
  zig env | sed -n 's/^ *\.lib_dir = "\(.*\)",$/\1/p'
}

# configure_with_zig TREE TARGET [CMAKE OPTIONS]
configure_with_zig() {
  configure "$1" "-DCMAKE_TOOLCHAIN_FILE=$root/cmake/zig/toolchain.cmake" "-DZIG_TARGET=$2" \
    "-DPERFCONV_DEPENDENCY_SOURCES=$sources" "${@:3}"
}

# install_target TARGET FOLDER [CMAKE OPTIONS]. A static musl program can load no library, so Linux gets no shared one.
install_target() {
  local tree=build-release/$1 options=()
  [[ $1 != *-musl ]] || options=(-DPERFCONV_SHARED=OFF -DPERFCONV_MIMALLOC=ON)
  configure_with_zig "$tree" "$1" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib "${options[@]}" \
    "-DCMAKE_C_FLAGS_RELEASE=-O3 -DNDEBUG '-ffile-prefix-map=$root=.' '-ffile-prefix-map=$sources=.'" "${@:3}"
  compile "$tree"
  cmake --install "$root/$tree" --prefix "$2" >/dev/null
}

# join_universal FOLDER OTHER: adds the code of the second installed tree to the files of the first.
join_universal() {
  local file lipo
  lipo=$(llvm-config --bindir)/llvm-lipo
  for file in $(cd "$1" && find bin lib -maxdepth 1 -type f); do
    "$lipo" -create "$1/$file" "$2/$file" -output "$1/$file"
  done
}

# add_library_licences FOLDER: for the libraries that every build has.
add_library_licences() {
  local file
  mkdir -p "$1"
  grep -vE '^(cunit|mimalloc) ' "$sources/VERSIONS" >"$1/VERSIONS"
  for file in {bzip2,isal,protobuf_c,xxhash,zlib,zstd}/LICENSE lzma/COPYING pcre2/LICENCE utf8proc/LICENSE.md; do
    cp "$sources/$file" "$1/${file%/*}.txt"
  done
  # The demangler's notice permits linking it into any program.
  sed '/\*\//q' "$sources/libiberty/libiberty/cp-demangle.c" >"$1/libiberty.txt"
}

# add_licences NAME FOLDER
add_licences() {
  local to=$2/licenses zig_lib package
  zig_lib=$(zig_library)
  cp "$root/LICENSE" "$2"
  add_library_licences "$to"
  case $1 in
  linux-*)
    grep '^mimalloc ' "$sources/VERSIONS" >>"$to/VERSIONS"
    cp "$sources/mimalloc/LICENSE" "$to/mimalloc.txt"
    cp "$zig_lib/libc/musl/COPYRIGHT" "$to/musl.txt"
    ;;
  windows-*) cp "$zig_lib/libc/mingw/COPYING" "$to/mingw-w64.txt" ;;
  esac
  echo "zig $zig_version" >>"$to/VERSIONS"
  # For its run-time routines. conda-forge leaves the licence in the package's own folder.
  package=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$zig_lib"/../../conda-meta/zig-*.json 2>/dev/null) || true
  package=${package:+$package/info/licenses/zig-source}
  cp "${package:-$zig_lib/..}/LICENSE" "$to/zig.txt"
}

# pack FOLDER ARCHIVE_WITHOUT_EXTENSION
pack() {
  local name=${1##*/} time
  time=@${SOURCE_DATE_EPOCH:-$(git -C "$root" log -1 --format=%ct)}
  chmod -R u=rwX,go=rX "$1"
  find "$1" -exec touch --no-dereference --date="$time" {} +
  if [[ $name = *-windows-* ]]; then
    (cd "$1/.." && find "$name" | LC_ALL=C sort | TZ=UTC zip -q -X -9 -@ "$2.zip")
  else
    LC_ALL=C tar -C "$1/.." --format=ustar --sort=name --owner=0 --group=0 --numeric-owner -c "$name" | gzip -9n >"$2.tar.gz"
  fi
}

command_release() {
  local names=("$@") name target version folder web_app='' out=$root/build-release/archives
  [[ $# != 0 ]] || names=(linux-x86_64 linux-arm64 windows-x86_64 macos-universal)
  for name in "${names[@]}"; do
    [[ -n ${release_targets[$name]:-} ]] || die "the archives are: ${!release_targets[*]}"
  done
  need_packages git llvm nasm zip
  need_zig
  [[ -z $(git -C "$root" status --porcelain) ]] || say "warning: the checkout has changes, which go into the archives"
  version=$(sed -n 's/^#define PC_VERSION "\(.*\)"/\1/p' "$root/include/perfconv/perfconv.h")
  rm -rf "$out" "$root/build-release/staged"
  mkdir -p "$out"
  if [[ $# = 0 ]]; then # A whole release also has the npm package, and the web app in each archive.
    (command_build_js)
    cp "$root"/build-js/perfconv-*.tgz "$out"
    web_app=$root/build-js/web
  fi
  for name in "${names[@]}"; do
    folder=$root/build-release/staged/perfconv-$version-$name
    for target in ${release_targets[$name]}; do
      say "building for $target"
      if [[ -d $folder ]]; then
        install_target "$target" "$folder.other"
        join_universal "$folder" "$folder.other"
      else
        install_target "$target" "$folder" "-DPERFCONV_WEB_APP=$web_app"
      fi
    done
    add_licences "$name" "$folder"
    cp "$root/README.md" "$folder"
    pack "$folder" "$out/${folder##*/}"
  done
  (cd "$out" && sha256sum perfconv-* | tee SHA256SUMS)
  say "the archives are in $out"
}
