# shellcheck shell=bash disable=SC2154
# Part of ./dev: installs what is missing, from Debian or, where Debian lacks it, from conda-forge.

# What the library links, as development packages. Those on the second line are optional.
libraries=(libpcre2-dev libprotobuf-c-dev libutf8proc-dev libxxhash-dev libzstd-dev zlib1g-dev
  libbz2-dev libiberty-dev liblzma-dev libisal-dev)
# What only the tests link.
test_libraries=(libcunit1-dev libdw-dev libelf-dev)

conda_tools=$root/build-tools
PATH=$PATH:$conda_tools/breakpad/bin:$conda_tools/go/bin:$conda_tools/ruff/bin:$conda_tools/mypy/bin:$conda_tools/node/bin
PATH=$PATH:$conda_tools/pwsh/bin:$conda_tools/zig/bin

say() {
  echo "dev: $*" >&2
}

die() {
  say "$@"
  exit 1
}

have() {
  command -v "$1" >/dev/null
}

# Away from Debian and its relatives this does nothing, and CMake names what it cannot find.
need_packages() {
  have dpkg-query && have apt-get || return 0
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  [[ ${#missing[@]} != 0 ]] || return 0

  local install=(apt-get install -y --no-install-recommends "${missing[@]}")
  if [[ $EUID != 0 ]]; then
    sudo -n true 2>/dev/null || die "some packages are missing. Install them with:
  sudo apt-get update && sudo ${install[*]}"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be updated; trying with the others"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" -qq >&2 </dev/null
}

# need_program PROGRAM PACKAGE: for a program that may just as well come from elsewhere.
need_program() {
  have "$1" || need_packages "$2"
}

# need_conda PROGRAM PACKAGE: into build-tools/PROGRAM/, since in one environment their needs may conflict.
need_conda() {
  have "$1" && return
  have micromamba || die "$1 is missing. Put it in PATH, or install micromamba, with which ./dev gets it from conda-forge."
  say "installing $2 from conda-forge into $conda_tools/$1"
  micromamba create --yes --quiet --prefix "$conda_tools/$1" --channel conda-forge "$2" >&2 ||
    die "micromamba could not install $2"
}

need_build_tools() {
  need_packages gcc libc6-dev cmake ninja-build protobuf-c-compiler "${libraries[@]}"
}

# Debian and conda-forge lack Breakpad's dump_syms. Electron's package on npm has it, for x86-64 alone.
need_dump_syms() {
  have dump_syms || ! have npm || [[ $(uname -sm) != "Linux x86_64" ]] && return
  local folder=$conda_tools/breakpad
  say "installing dump_syms from npm into $folder"
  mkdir -p "$folder/bin"
  (cd "$folder" && tar xf "$(npm pack --silent minidump@0.26.0)" -C bin --strip-components=3 package/bin/linux-x64/dump_syms) ||
    die "npm could not fetch minidump"
}

# The tests compile C++ programs, record them with perf, and open the results with Go's pprof.
need_test_tools() {
  need_build_tools
  need_packages "${test_libraries[@]}" g++ binutils xz-utils zstd libdebuginfod1 zsh valgrind dwz bzip2
  need_program python3 python3
  need_program perf linux-perf
  need_program rustc rustc
  need_dump_syms
  if have micromamba; then need_conda pwsh powershell; fi
  if have micromamba; then need_conda go go-nocgo; else need_program go golang-go; fi
}

# Debian 12's Node.js is too old for ESLint.
need_node() {
  need_conda node nodejs
}

need_clang() {
  need_packages clang libclang-rt-dev lld llvm
}
