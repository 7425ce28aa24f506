//! A real Kubernetes control plane on loopback, with the built module as its webhook.
//!
//! ```text
//! kubectl, controllers,      ┌─ Balancer ─► PolicyServer ─┐ lookups, as the chart's account,
//! Kubelet ─► ControlPlane ───┤                            ├─ (through a WatchProxy, if asked)
//!                 ▲    │     └────────────► PolicyServer ─┘
//!                 │    └─► Availability                   │
//!                 └───────────────────────────────────────┘
//! ```
//!
//! Everything stops when it is dropped, and every process also stops when this one dies.

mod allocation;
mod api;
mod availability;
mod balancer;
mod chart;
mod clients;
mod cluster;
mod collector;
mod components;
mod container;
mod kubelet;
mod kubewarden;
mod monitor;
pub mod objects;
mod plugin;
mod pod_worker;
mod policy_server;
mod process;
mod programs;
mod request;
mod services;
mod slow_webhook;
mod tls;
mod virtual_machine;
mod waiting;
mod watch_proxy;
mod webhook;

pub use allocation::parse_quantity;
pub use api::{ApiClient, Reply, pod_path};
pub use availability::{Availability, is_available};
pub use balancer::Exchange;
pub use chart::{Chart, ID_PREFIXES};
pub use cluster::Cluster;
pub use collector::Collector;
pub use components::ControlPlane;
pub use kubelet::Kubelet;
pub use kubewarden::Kubewarden;
pub use monitor::Monitor;
pub use plugin::{Kubectl, Ran};
pub use pod_worker::{is_ready, node_of};
pub use policy_server::{PolicyServer, ServerOptions, Verdict};
pub use process::free_ports;
pub use programs::{ServerProgram, built_module};
pub use request::Disruption;
pub use slow_webhook::SlowWebhook;
pub use virtual_machine::{GUEST_NODE, VirtualMachine};
pub use waiting::eventually;
pub use watch_proxy::WatchProxy;
pub use webhook::Webhook;
