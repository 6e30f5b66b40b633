# shellcheck shell=bash disable=SC2154
# Part of ./dev: gets the sources of the libraries, for builds that cannot use the system's.

# The folder that cmake/FromSources.cmake expects, and Debian's source package. Only the tests need CUnit.
source_packages=(bzip2:bzip2 cunit:cunit isal:libisal libiberty:libiberty lzma:xz-utils mimalloc:mimalloc
  pcre2:pcre2 protobuf_c:protobuf-c utf8proc:utf8proc xxhash:xxhash zlib:zlib zstd:libzstd)

sources=${PERFCONV_DEPENDENCY_SOURCES:-$root/build-sources}

# Fills $sources from the Debian archives that this machine's apt uses, with a state of its own. The file VERSIONS
# there says what it holds.
need_sources() {
  [[ -f $sources/VERSIONS ]] && return
  have apt-get || die "without apt, unpack the libraries into $sources yourself, as docs/platforms.md says"
  need_packages dpkg-dev
  say "fetching the sources of the libraries into $sources"
  local state entry package suite
  state=$(mktemp -d)
  mkdir -p "$sources" "$state/lists/partial" "$state/parts"
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' |
    sort -u >"$state/sources.list"
  [[ -s $state/sources.list ]] || die "apt knows no Debian archive. Is this Debian, and has apt-get update been run?"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
    -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update >&2
  suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  for entry in "${source_packages[@]}"; do
    package=${entry#*:}
    mkdir "$state/$package"
    # Some mirrors list the sources of security updates and do not serve them.
    (cd "$state/$package" && { "${apt[@]}" source --download-only "$package" &>/dev/null || {
      say "warning: the newest source of $package cannot be had; taking that of $suite, which may lack security fixes"
      "${apt[@]}" source --download-only "$package/$suite" >/dev/null
    }; })
    rm -rf "${sources:?}/${entry%:*}"
    dpkg-source -q --no-copy -x "$state/$package"/*.dsc "$sources/${entry%:*}" >/dev/null 2>"$state/log" ||
      die "$(cat "$state/log")"
    echo "${entry%:*} $(dpkg-parsechangelog -l "$sources/${entry%:*}/debian/changelog" -S Version)" >>"$state/VERSIONS"
  done
  mv "$state/VERSIONS" "$sources"
  rm -r "$state"
}

command_sources() {
  need_sources
  echo "$sources"
}
