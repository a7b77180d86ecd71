#!/bin/sh
# Unpacks Monado and the libraries that it links, from Debian 13, into the folder given.
# Nothing is installed and no package's scripts run, so it needs no root.
set -eu
root=$(realpath -m "$1")
work=$root.partial
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/debs" "$work/none" "$work/root"
trap 'rm -rf "$work"' EXIT
touch "$work/status"

# shellcheck disable=SC2016
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
if [ -z "$mirror" ] || [ ! -f "$keyring" ]; then
    echo "apt knows of no Debian mirror. On Debian, type: sudo apt-get update" >&2
    echo "Elsewhere, install debian-archive-keyring and set DEBIAN_MIRROR to a mirror's URL." >&2
    exit 1
fi
echo "deb [signed-by=$keyring target=Packages] $mirror trixie main" >"$work/sources.list"
# The machine's hooks act on its own cache, which another apt may be using.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/apt.conf"

# An apt with state of its own. It still checks the archive's signature and every hash.
apt() {
    apt-get -qq -c "$work/apt.conf" \
        -o Dir::State="$work" -o Dir::State::status="$work/status" -o Dir::Cache="$work" \
        -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Etc::SourceList="$work/sources.list" \
        -o Dir::Etc::SourceParts="$work/none" -o APT::Sandbox::User="$(id -un)" "$@"
}
apt update --error-on=any
# Of what these depend on, only libraries are ever loaded: tools and data are left out.
packages=$(apt install --simulate --no-install-recommends \
    monado-service libopenxr1-monado mesa-vulkan-drivers libegl1 libgl1 |
    awk '$1 == "Inst" && $2 ~ /^(lib|zlib|mesa|monado)/ && $2 !~ /-(bin|modules)$/ { print $2 }')
# shellcheck disable=SC2086
(cd "$work/debs" && apt download $packages)
find "$work/debs" -name '*.deb' -print0 | xargs -0 -P 2 -I{} dpkg-deb --extract {} "$work/root"
# Installing these two would have linked them into the library path.
(cd "$work"/root/usr/lib/*-linux-gnu && ln -s blas/libblas.so.3 lapack/liblapack.so.3 .)

rm -rf "$root"
mv "$work/root" "$root"
# It has the date of a package, and make would fetch it again.
touch "$root"
