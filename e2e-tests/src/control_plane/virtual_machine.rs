//! A real kubelet with containerd, in the QEMU guest that `scripts/guest-install.sh` builds.
//!
//! The guest reaches the API server's loopback port and nothing else, and changes nothing on the host.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::Node;

use super::process::Process;
use super::{ControlPlane, objects};
use crate::in_repository;

/// The stand-in kubelet leaves this node's pods alone.
pub const GUEST_NODE: &str = "guest";

pub struct VirtualMachine {
    container_log: PathBuf,
    _process: Process,
}

impl VirtualMachine {
    /// The same test as in `scripts/guest-install.sh`. Anywhere else, a missing guest is an error.
    pub fn is_supported() -> bool {
        let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
        cfg!(all(target_os = "linux", target_arch = "x86_64")) && release.lines().any(|line| line == "ID=debian")
    }

    /// Returns once its node is Ready.
    pub async fn start(plane: &ControlPlane) -> Result<Self> {
        let guest = in_repository(".tools/guest");
        ensure!(guest.join("version").is_file(), "the guest is not built: run `make test`");
        let container_log = plane.new_path("containers.log");
        let mut command = Process::command(&guest.join("host/usr/bin/qemu-system-x86_64"));
        // Relative paths, because QEMU's options have no quoting for the commas and spaces of a directory.
        command
            .current_dir(&guest)
            .env("LD_LIBRARY_PATH", "host/usr/lib/x86_64-linux-gnu:host/lib/x86_64-linux-gnu")
            .env("QEMU_MODULE_DIR", "host/usr/lib/x86_64-linux-gnu/qemu")
            .args(["-L", "host/usr/share/qemu", "-L", "host/usr/share/seabios"])
            .args(["-accel", "tcg", "-m", "2048", "-nodefaults", "-display", "none", "-no-reboot"])
            .args(["-kernel", "kernel", "-initrd", "initramfs", "-append"])
            .arg(format!(
                "console=ttyS0 quiet panic=-1 mitigations=off NODE_NAME={GUEST_NODE} NODE_TOKEN={}",
                plane.guest_token()
            ))
            .args(["-drive", "file=disk,format=raw,if=virtio,snapshot=on"])
            .args(["-device", "virtio-net-pci,netdev=user,romfile=", "-netdev"])
            .arg(format!(
                "user,id=user,restrict=on,guestfwd=tcp:10.0.2.100:6443-cmd:./busybox nc 127.0.0.1 {}",
                plane.api_port
            ))
            .args(["-serial", "stdio", "-serial"])
            .arg(format!("file:{}", container_log.display()));
        let mut process = Process::spawn(&mut command, plane.new_path("guest-console.log"))?;
        let check_ready = async || {
            let node: Node = plane.api.read(&objects::node(GUEST_NODE)).await?;
            let mut conditions = node.status.and_then(|status| status.conditions).into_iter().flatten();
            conditions.find(|it| it.type_ == "Ready" && it.status == "True").map(drop).context("the node is not Ready")
        };
        process.wait_until_ready(check_ready).await?;
        Ok(Self { container_log, _process: process })
    }

    /// What the containers have logged: a line such as `shop/web-0 preStop` for each event.
    pub fn read_container_log(&self) -> String {
        fs::read_to_string(&self.container_log).unwrap_or_default()
    }
}
