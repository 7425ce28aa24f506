//! The built module behind a real API server, installed from the chart.

mod alerts;
mod bursts;
mod custom_audits;
mod dead_nodes;
mod default_server;
mod drains;
mod flow_control;
mod frozen_watch;
mod group_shapes;
mod hung_lookups;
mod in_place;
mod kubewarden;
mod lagging_watch;
mod logs;
mod node_upgrades;
mod outage;
mod overrides;
mod own_policies;
mod parity;
mod plugin;
mod restart;
mod rollouts;
mod sizes;
mod support;
mod teardown;
mod watch_count;
