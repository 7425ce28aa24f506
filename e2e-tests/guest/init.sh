#!/busybox/sh
# shellcheck shell=busybox
# Runs containerd and the kubelet in the guest. NODE_NAME and NODE_TOKEN come from the kernel's command line.
set -e
export PATH=/usr/bin:/usr/sbin:/busybox

mount -t devtmpfs dev /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts devpts /dev/pts
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t tmpfs run /run
mount --make-rshared /

hostname "${NODE_NAME:?}"
echo "127.0.0.1 localhost" >/etc/hosts
echo "root:x:0:0::/:/busybox/sh" >/etc/passwd
echo 0123456789abcdef0123456789abcdef >/etc/machine-id
touch /etc/resolv.conf
# QEMU's user network, which reaches nothing but the forwarded port of the API server.
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2

# Containers write their events to this pipe, and the second serial port carries them to the test.
mkdir /run/events
mkfifo -m 666 /run/events/pipe
cat <>/run/events/pipe >/dev/ttyS1 &

# Pods use the host's network, but the node is Ready only with a network configuration.
mkdir -p /etc/cni/net.d
echo '{"cniVersion": "1.0.0", "name": "none", "plugins": [{"type": "loopback"}]}' >/etc/cni/net.d/none.conflist

containerd --config /etc/containerd.toml --log-level warn &
until [ -S /run/containerd/containerd.sock ]; do sleep 0.2; done
export CONTAINERD_NAMESPACE=k8s.io
ctr images import /images.tar
# As after a pull, each image is also known by its digest. app:stable is a second tag of app:2.
ctr images list | awk '/^docker.io\/library\/app:/ { print $1, "docker.io/library/app@" $3 }' | xargs -n 2 ctr images tag
ctr images tag docker.io/library/app:2 docker.io/library/app:stable

cat >/etc/kubeconfig <<YAML
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://10.0.2.100:6443", insecure-skip-tls-verify: true}}]
users: [{name: test, user: {token: "${NODE_TOKEN:?}"}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
current-context: test
YAML
kubelet --config /etc/kubelet.yaml --kubeconfig /etc/kubeconfig --node-ip 10.0.2.15
