//! `can-i drain`.

use anyhow::Result;
use serde_json::json;

use super::can_i::without_kind;
use super::options::Requester;
use super::output::{BAD, GOOD, Output, PLAIN, UNSURE, cell, cell_or_none, paint, plural, table};
use super::{Answer, Exit, Options};
use crate::drain::{DrainFlags, Outlook, Rehearsal, Step};

#[derive(clap::Args)]
pub struct Drain {
    #[arg(value_name = "NODE", required = true)]
    nodes: Vec<String>,
    #[command(flatten)]
    flags: DrainFlags,
    #[command(flatten)]
    requester: Requester,
    #[command(flatten)]
    output: Output,
}

impl Drain {
    pub(super) fn run(&self, options: &Options) -> Result<Answer> {
        let cluster = &options.open()?;
        let (installation, user) = (&options.valid_installation(cluster)?, &self.requester.user_info(cluster)?);
        let nodes = &Vec::from_iter(self.nodes.iter().map(|node| without_kind(node, "node").to_owned()));
        let steps = Rehearsal { cluster, installation, user, flags: &self.flags, nodes }.run()?;
        let can_finish = !steps.iter().any(|step| matches!(step.outlook, Outlook::Never(_)));
        let as_text = || {
            let headings =
                [(self.nodes.len() > 1).then_some("NODE"), Some("NAMESPACE"), Some("POD"), Some("GOES"), Some("WHY")];
            let rows = if steps.is_empty() { String::new() } else { table(headings, steps.iter().map(cells))? + "\n" };
            Ok(format!("{rows}{}\n", summary(&steps, can_finish)))
        };
        let text = self.output.render(&json!({"canFinish": can_finish, "steps": steps}), as_text)?;
        Ok(Answer { text, exit: if can_finish { Exit::Yes } else { Exit::No } })
    }
}

fn cells(Step { node, namespace, pod, outlook }: &Step) -> [String; 5] {
    let (when, style, why) = match outlook {
        Outlook::Goes => ("at once", GOOD, ""),
        Outlook::Stays(why) => ("stays", PLAIN, why.as_str()),
        Outlook::Waits(why) => ("later", UNSURE, why.as_str()),
        Outlook::Never(why) => ("never", BAD, why.as_str()),
    };
    let [namespace, pod] = [namespace, pod].map(|name| cell_or_none(name.as_deref().unwrap_or_default()));
    [cell(node), namespace, pod, paint(when, style), cell_or_none(why)]
}

fn summary(steps: &[Step], can_finish: bool) -> String {
    let count = |is_such: fn(&Outlook) -> bool| {
        steps.iter().filter(|step| step.pod.is_some() && is_such(&step.outlook)).count()
    };
    let later = count(|outlook| matches!(outlook, Outlook::Waits(_)));
    let verdict = match later {
        _ if !can_finish => paint("The drain can't finish", BAD),
        0 => paint("The drain can finish", GOOD),
        _ => paint("The drain can finish when its waits end", UNSURE),
    };
    format!(
        "{verdict}: {} at once, {later} later, {} never.",
        plural(count(|outlook| matches!(outlook, Outlook::Goes)), "pod"),
        count(|outlook| matches!(outlook, Outlook::Never(_))),
    )
}
