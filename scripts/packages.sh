# shellcheck shell=bash disable=SC2034
# The Debian packages that each script needs, and how to install the missing ones.

build_packages=(
  g++ clang cmake ninja-build pkgconf
  libboost-context-dev libbpf-dev libcli11-dev libdw-dev libelf-dev libfmt-dev libiberty-dev
  libmd4c-dev libmd4c-html0-dev libncurses-dev libpfm4-dev libprotozero-dev libsqlite3-dev
  libutf8proc-dev libxbyak-dev libzstd-dev libzydis-dev nlohmann-json3-dev zlib1g-dev
)
static_packages=(dpkg-dev libbz2-dev liblzma-dev)
test_libraries=(libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev)
test_packages=(
  "${static_packages[@]}" "${test_libraries[@]}" libclang-rt-dev
  binutils chromium default-jdk-headless golang-go linux-perf lld python3 rustc strace stress-ng
  sysbench libabsl-dev musl-tools
  debuginfod dwz
  busybox-static cpio debian-archive-keyring qemu-system-x86
)
sanitizer_packages=(clang-19 libclang-rt-19-dev)
lint_packages=(clang-format clang-tidy-19 git mypy node-typescript shellcheck)

# Debian 13's libdw.a and libelf.a lack functions that they call, so no static program links there.
can_link_statically() { grep -qx VERSION_CODENAME=bookworm /etc/os-release; }

# Prints the installed package that has this name or, after a renaming, provides it.
installed_as() {
  dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
    awk -F '[ ,]+' -v name="$1" '
      $1 == "installed" { for (i = 2; i <= NF; i++) if ($i == name && (i == 2 || !found)) found = $2 }
      END { print found }'
}

install_packages() {
  local package missing=() sudo=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install the like of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      [[ $(installed_as "$package") ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing and there is no sudo. As root: apt-get install ${missing[*]}" >&2
      return 1
    fi
    sudo=(sudo)
  fi
  echo "Installing${sudo:+ through sudo}: ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
