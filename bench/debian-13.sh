#!/bin/sh
# Makes the Debian 13 system that the benchmark's `debian` section takes its apps from. Needs root, and about 2 GB.
set -eu
root=${BENCH_DEBIAN_13:-/var/tmp/debian-13}

[ -e "$root/etc/debian_version" ] || debootstrap --variant=minbase trixie "$root"
bwrap --bind "$root" / --dev /dev --proc /proc --cap-add ALL env DEBIAN_FRONTEND=noninteractive \
  apt-get install -y --no-install-recommends python3-gi gir1.2-gtk-3.0 python3-pyqt5 tk xterm chromium mousepad \
  galculator pcmanfm mtpaint featherpad libreoffice-calc libreoffice-gtk3 adwaita-icon-theme librsvg2-common
# Somewhere to mount the desktop's own.
touch "$root/etc/hosts" "$root/etc/hostname"
