#!/bin/sh
# sandbox.sh ROOT PYTHON ARGUMENT...: runs Python where Monado can be started safely.
#
# Monado's remote driver listens on every interface and asks for no password, so the network
# holds nothing but loopback. Its client needs a newer C library than Debian 12 has, so ROOT is
# laid over /usr. No other process sees either, and whatever is started here ends with Python.
set -eu
if [ "$1" != --inside ]; then
    exec unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc \
        sh "$0" --inside "$@"
fi
root=$(realpath "$2")
python=$3
shift 3

"$python" -S -c '
import fcntl, socket, struct
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))'
# DDS and X name their files by ports and display numbers, which are ours alone in here.
mkdir -p -m 1777 /tmp/.X11-unix
mount -t tmpfs tmpfs /tmp/.X11-unix
mount -t tmpfs tmpfs /dev/shm
mount -t overlay overlay -o "lowerdir=$root/usr:/usr" /usr
unset DISPLAY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS
RIG_MONADO_SANDBOX=1 "$python" "$@"
