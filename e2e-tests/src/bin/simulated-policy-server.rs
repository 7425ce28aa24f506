use clap::Parser;

fn main() -> anyhow::Result<()> {
    disruption_guard_e2e::simulator::Serve::parse().run()
}
