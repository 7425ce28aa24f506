//! Behaving as kubectl does.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use crate::support::{Folder, Outcome, PROGRAM, guard, root};

const STATUS: &str = "status -A --cluster examples/native-budget/cluster.yaml";

#[test]
fn colour_is_for_a_terminal_and_does_not_shift_columns() {
    let plain = Outcome::of(&mut guard(root(), STATUS)).stdout;
    let coloured = Outcome::of(guard(root(), STATUS).env("CLICOLOR_FORCE", "1")).stdout;
    assert!(!plain.contains('\x1b') && coloured.contains("\x1b[32m1\x1b[0m"), "{coloured:?}");
    assert_eq!(coloured.replace("\x1b[32m", "").replace("\x1b[0m", ""), plain);
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = Outcome::of(guard(root(), STATUS).stdout(Stdio::from(writer)));
    assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(0), ""));
}

#[test]
fn shells_and_kubectl_can_complete_it() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Outcome::of(&mut guard(root(), &format!("completion {shell}"))).assert_says(0, "set-image");
    }
    let folder = Folder::with(&[]);
    let completer = folder.0.path().join("kubectl_complete-guard");
    std::os::unix::fs::symlink(PROGRAM, &completer).unwrap();
    assert_eq!(Outcome::of(Command::new(completer).args(["can-i", "d"])).stdout, "delete\ndrain\n:4\n");
}

#[test]
fn a_cluster_that_cannot_be_read_is_named() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = format!("http://{}", silent.local_addr().unwrap());
    let kubeconfig = format!(
        "{{current-context: a, contexts: [{{name: a, context: {{cluster: a}}}}], clusters: [{{name: a, cluster: {{server: '{server}'}}}}]}}"
    );
    let folder = Folder::with(&[("config", &kubeconfig)]);
    folder.run("status").assert_says(2, "pass --cluster");
    folder.run("status --kubeconfig config --context b").assert_says(2, "context: b");
    folder.run("status --kubeconfig config --request-timeout 200ms").assert_says(2, &format!("cannot reach {server}"));
    folder.run("doctor --cluster").assert_says(2, "needs a live cluster");
}
