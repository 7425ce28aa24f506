//! `check`.

use std::path::PathBuf;

use anyhow::Result;

use super::output::{BAD, Output, UNSURE, cell, paint, plural};
use super::{Answer, Exit, Options};
use crate::check::{self, Finding, Report, Severity, Sources};

#[derive(clap::Args)]
#[command(after_help = "It reads no cluster unless --cluster, --context or --kubeconfig names one.")]
pub struct Check {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The mildest finding that makes it exit with 1
    #[arg(long, value_name = "SEVERITY", default_value = "refusal")]
    fail_on: Severity,
    #[command(flatten)]
    output: Output,
}

impl Check {
    pub(super) fn run(&self, options: &Options) -> Result<Answer> {
        // A repository's verdict must not depend on which cluster its user last worked with.
        let api = if options.connection.is_given() { options.api()? } else { None };
        let sources = Sources::read(&self.paths, options.namespace(api.as_ref()))?;
        let cluster =
            options.open_with(api, sources.manifests.iter().map(|(_, manifest)| manifest.clone()).collect())?;
        let report = check::run(sources, &cluster, &options.valid_installation(&cluster)?)?;
        let exit = match report.findings.iter().map(|finding| finding.severity).max() {
            Some(Severity::Error) => Exit::CannotTell,
            Some(worst) if worst >= self.fail_on => Exit::No,
            _ => Exit::Yes,
        };
        Ok(Answer { text: self.output.render(&report, || Ok(as_text(&report)))?, exit })
    }
}

fn as_text(Report { files, objects, findings, skipped }: &Report) -> String {
    let count = |severity, noun| plural(findings.iter().filter(|finding| finding.severity == severity).count(), noun);
    let counts =
        [count(Severity::Error, "error"), count(Severity::Refusal, "refusal"), count(Severity::Warning, "warning")];
    let summary = format!("{} in {}: {}.", plural(*objects, "object"), plural(*files, "file"), counts.join(", "));
    let skipped = skipped.iter().map(|each| cell(format!("Skipped {}: {}.", each.rule, each.why)));
    findings.iter().map(line).chain(skipped).chain([summary]).map(|line| line + "\n").collect()
}

/// As compilers write them, so that editors can follow the place.
fn line(Finding { file, line, severity, object, message, .. }: &Finding) -> String {
    let severity = match severity {
        Severity::Warning => paint("warning", UNSURE),
        Severity::Refusal => paint("refusal", BAD),
        Severity::Error => paint("error", BAD),
    };
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let object = object
        .as_ref()
        .filter(|object| !message.starts_with(&format!("{object} ")))
        .map(|object| format!("{object}: "))
        .unwrap_or_default();
    format!("{}{line}: {severity}: {}", cell(file), cell(object + message))
}
