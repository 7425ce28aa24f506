#!/usr/bin/env bash
# Builds the virtual machine in which the tests run a real kubelet, into .tools/guest. It needs no root.
# The kubelet comes from PATH, and the rest from Debian's packages. On another platform it builds
# nothing, and the test that needs it says SKIPPED.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
prefix=$root/.tools/guest
sources=$root/e2e-tests/guest
PATH=$PATH:/usr/sbin:/sbin

if [[ $(uname -sm) != "Linux x86_64" ]] || ! grep -qsx ID=debian /etc/os-release; then
  exit 0
fi
kubelet=$(type -P kubelet)
version=$({ cat "$0" "$sources"/*; "$kubelet" --version; } | sha256sum)
if [[ -f $prefix/version && $(<"$prefix/version") == "$version" ]]; then
  exit 0
fi

echo "Building the kubelet's virtual machine in $prefix" >&2
rm -rf "$prefix"
build=$prefix/build
unpack=$root/scripts/deb-unpack.sh
"$unpack" "$prefix/host" --with-missing-dependencies qemu-system-x86 qemu-system-common qemu-system-data seabios e2fsprogs
"$unpack" "$build/packages" linux-image-cloud-amd64+ containerd runc busybox-static libc6 libseccomp2
export LD_LIBRARY_PATH=$prefix/host/usr/lib/x86_64-linux-gnu:$prefix/host/lib/x86_64-linux-gnu
PATH=$PATH:$prefix/host/usr/sbin:$prefix/host/sbin

busybox=$(find "$build/packages" -type f -path '*/bin/busybox')
cp "$busybox" "$prefix/busybox"
mv "$build"/packages/boot/vmlinuz-* "$prefix/kernel"

install_busybox() {
  install -D "$busybox" "$1/busybox/busybox"
  "$busybox" --list | grep -vx busybox | xargs -I{} ln -s busybox "$1/busybox/{}"
}

build_initramfs() {
  local directory=$build/initramfs module
  install_busybox "$directory"
  install "$sources/initramfs-init.sh" "$directory/init"
  mkdir "$directory"/{dev,modules,root}
  # In the order of loading. A kernel may have some of them built in.
  local index=10
  for module in virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci virtio_blk \
    failover net_failover virtio_net overlay; do
    find "$build/packages" -name "$module.ko*" -exec cp {} "$directory/modules/$((index++))-$module" ';'
  done
  (cd "$directory" && find . | "$busybox" cpio -o -H newc -R 0:0) >"$prefix/initramfs"
}

# One archive with the sandbox's image, and app:1 to app:3. They share a layer and differ in their digests.
build_images() {
  local directory=$build/images layer_digest name manifests=()
  install_busybox "$build/layer"
  install "$sources/container.sh" "$build/layer/container"
  mkdir -p "$directory"
  tar -C "$build/layer" --owner 0 --group 0 -cf "$directory/layer.tar" .
  layer_digest=$(sha256sum "$directory/layer.tar" | cut -d' ' -f1)
  for name in pause:1 app:1 app:2 app:3; do
    local command='["/container"]'
    [[ $name == app:* ]] || command='["sleep","100000"]'
    cat >"$directory/${name/:/-}.json" <<JSON
{"architecture":"amd64","os":"linux","rootfs":{"type":"layers","diff_ids":["sha256:$layer_digest"]},
 "config":{"Env":["PATH=/busybox","IMAGE=$name"],"Cmd":$command}}
JSON
    manifests+=("{\"Config\":\"${name/:/-}.json\",\"RepoTags\":[\"$name\"],\"Layers\":[\"layer.tar\"]}")
  done
  (IFS=, && echo "[${manifests[*]}]") >"$directory/manifest.json"
  (cd "$directory" && tar -cf "$1" -- *)
}

build_disk() {
  local directory=$build/packages
  rm -rf "${directory:?}"/{boot,lib/modules,usr/lib/modules,usr/share}
  # From Debian 13, packages rely on these links.
  for link in lib lib64; do
    [[ -e $directory/$link ]] || ln -s "usr/$link" "$directory/$link"
  done
  install_busybox "$directory"
  install "$kubelet" "$directory/usr/bin/kubelet"
  install "$sources/init.sh" "$directory/init"
  cp "$sources"/{containerd.toml,kubelet.yaml} "$directory/etc"
  mkdir -p "$directory"/{dev,proc,run,sys,tmp,var/lib,var/log}
  build_images "$directory/images.tar"
  mke2fs -q -t ext4 -d "$directory" "$prefix/disk" 2G >&2
}

build_initramfs
build_disk
rm -rf "$build"
echo "$version" >"$prefix/version"
