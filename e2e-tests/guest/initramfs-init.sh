#!/busybox/sh
# shellcheck shell=busybox
# The guest's first process: loads the drivers, and switches to the disk.
set -e
export PATH=/busybox

mount -t devtmpfs dev /dev
for module in /modules/*; do
  insmod "$module"
done
mount -t ext4 /dev/vda /root
exec switch_root /root /init
