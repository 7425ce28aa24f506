//! `can-i`: one action, put to the policy as the API server would put it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::drain::Drain;
use super::options::Requester;
use super::{Answer, Exit, Options};
use crate::cluster::lookup::{ListQuery, Lookup, Lookups};
use crate::cluster::{Cluster, kinds};
use crate::policy::{BuiltIn, Installation, Interpreted, Requests};
use crate::{AdmissionRequest, Kind, Policy, Response, files, kwctl};

#[derive(clap::Subcommand)]
pub enum CanI {
    /// Delete a pod
    Delete {
        pod: String,
        #[command(flatten)]
        what_if: WhatIf,
    },
    /// Evict a pod, as a drain does
    Evict {
        pod: String,
        #[command(flatten)]
        what_if: WhatIf,
    },
    /// Change a container's image in place
    SetImage {
        pod: String,
        #[arg(value_name = "CONTAINER=IMAGE")]
        change: String,
        #[command(flatten)]
        what_if: WhatIf,
    },
    /// Mark a node unschedulable
    Cordon {
        node: String,
        #[command(flatten)]
        what_if: WhatIf,
    },
    /// Create or replace each object in a manifest, each judged alone
    Apply {
        file: PathBuf,
        #[command(flatten)]
        what_if: WhatIf,
    },
    /// Drain nodes: which pods go at once, which wait, and which never will
    Drain(Drain),
}

#[derive(clap::Args)]
pub struct WhatIf {
    /// Ask this built policy [default: the one in this program]
    #[arg(long, value_name = "FILE")]
    module: Option<PathBuf>,
    /// Grant only the contextAwareResources of this policy metadata
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    #[command(flatten)]
    requester: Requester,
    /// Ask as a server-side dry run does, which takes no turn
    #[arg(long)]
    dry_run: bool,
    /// Write the request, settings and replay files for `kwctl run` into this folder
    #[arg(long, value_name = "DIR")]
    write_kwctl: Option<PathBuf>,
}

type MakeRequests<'m> = &'m dyn Fn(&Objects) -> Result<Vec<AdmissionRequest>>;

impl CanI {
    pub(super) fn run(&self, options: &Options) -> Result<Answer> {
        match self {
            Self::Delete { pod, what_if } => {
                what_if.ask(options, &|objects| Ok(vec![AdmissionRequest::delete(&objects.pod(pod)?)]))
            }
            Self::Evict { pod, what_if } => what_if.ask(options, &|objects| Ok(vec![objects.eviction(pod)?])),
            Self::SetImage { pod, change, what_if } => {
                let (container, image) = (change.split_once('='))
                    .filter(|(_, image)| !image.is_empty())
                    .with_context(|| format!("{change:?} is not of the form CONTAINER=IMAGE"))?;
                what_if.ask(options, &|objects| {
                    Ok(vec![AdmissionRequest::set_image(&objects.pod(pod)?, container, image)?])
                })
            }
            Self::Cordon { node, what_if } => what_if.ask(options, &|objects| {
                Ok(vec![AdmissionRequest::cordon(&objects.cluster.node(without_kind(node, "node"))?)])
            }),
            Self::Apply { file, what_if } => what_if.ask(options, &|objects| objects.applying(file)),
            Self::Drain(drain) => drain.run(options),
        }
    }
}

impl WhatIf {
    fn ask(&self, options: &Options, make: MakeRequests) -> Result<Answer> {
        match &self.module {
            Some(module) => self.ask_of(&Interpreted::load(module)?, options, make),
            None => self.ask_of(&BuiltIn, options, make),
        }
    }

    fn ask_of(&self, policy: &impl Policy, options: &Options, make: MakeRequests) -> Result<Answer> {
        let cluster = options.open()?;
        let requests = make(&Objects { cluster: &cluster, namespace: options.namespace(cluster.api()) })?;
        let count = requests.len();
        ensure!(
            count == 1 || self.write_kwctl.is_none(),
            "--write-kwctl takes one request, but the manifest holds {count}"
        );
        let (installation, user_info) =
            (self.installation(policy, options, &cluster)?, self.requester.user_info(&cluster)?);
        let mut answer = Answer { text: String::new(), exit: Exit::Yes };
        for request in requests {
            if count > 1 {
                answer.text += &format!("{} {}: ", request.kind.kind, request.name.as_deref().unwrap_or_default());
            }
            let request = AdmissionRequest { user_info: user_info.clone(), ..request };
            let response =
                self.respond(policy, if self.dry_run { request.dry_run() } else { request }, &installation, &cluster)?;
            answer.text += &response.to_string();
            answer.exit = if response.accepted { answer.exit } else { Exit::No };
        }
        Ok(answer)
    }

    fn installation(&self, policy: &impl Policy, options: &Options, cluster: &Cluster) -> Result<Installation> {
        let mut installation = options.installation(cluster)?;
        installation.grants = self.metadata.as_deref().map(grants).transpose()?.or(installation.grants);
        policy.require_valid(&installation.settings)?;
        if self.write_kwctl.is_some() {
            // What a request reads while it waits depends on the time, and a replay must match exactly.
            installation.settings["turns"] = json!({"propagationDelay": "0s"});
        }
        Ok(installation)
    }

    fn respond(
        &self,
        policy: &impl Policy,
        request: AdmissionRequest,
        installation: &Installation,
        cluster: &Arc<Cluster>,
    ) -> Result<Response> {
        let lookups = installation.restrict(limit_to_namespace(cluster.clone(), request.namespace.clone()));
        let evaluate = || policy.validate(&request, &installation.settings, lookups.clone());
        if let Some(folder) = &self.write_kwctl {
            write(folder, &kwctl::files(&request, &installation.settings, &evaluate()?.host_calls)?)
                .with_context(|| format!("cannot write to {}", folder.display()))?;
        }
        let requests = if request.resource.resource == "pods" { Requests::AboutPods } else { Requests::Manifests };
        match &request.namespace {
            Some(namespace) if !installation.is_sent(requests, namespace, cluster)? => {
                let warnings = vec![format!("not checked: the policy leaves out namespace {namespace}")];
                Ok(Response { accepted: true, warnings, ..Response::default() })
            }
            _ => Ok(evaluate()?.response),
        }
    }
}

/// To save watches, the module lists budgets and workloads cluster-wide, and keeps those of the request's
/// `namespace`. The user may be allowed to read no others.
fn limit_to_namespace(cluster: Arc<Cluster>, namespace: Option<String>) -> Arc<dyn Lookups> {
    let unlimited_kinds = [kinds::pod(), kinds::node(), kinds::definition()].map(Some);
    Arc::new(move |lookup: &Lookup| match lookup {
        Lookup::List(query) if query.namespace.is_none() && !unlimited_kinds.contains(&lookup.kind()) => {
            cluster.answer(&Lookup::List(ListQuery { namespace: namespace.clone(), ..query.clone() }))
        }
        _ => cluster.answer(lookup),
    })
}

/// Finds what the arguments name.
struct Objects<'a> {
    cluster: &'a Cluster,
    namespace: &'a str,
}

impl Objects<'_> {
    fn pod(&self, name: &str) -> Result<Value> {
        let (name, namespace) = (without_kind(name, "pod"), self.namespace);
        let found = self.cluster.find(&kinds::pod(), Some(namespace), name)?;
        found.with_context(|| format!("there is no pod {name:?} in namespace {namespace:?}"))?.value()
    }

    fn eviction(&self, name: &str) -> Result<AdmissionRequest> {
        self.pod(name).map(|_| AdmissionRequest::evict(self.namespace, without_kind(name, "pod")))
    }

    fn applying(&self, file: &Path) -> Result<Vec<AdmissionRequest>> {
        let manifests = files::read_manifests(file)?;
        ensure!(!manifests.is_empty(), "{} holds no object", file.display());
        let request = |manifest: &Value| {
            let (kind, metadata) = (files::schema::identify(manifest)?, &manifest["metadata"]);
            let namespace = metadata["namespace"].as_str().filter(|own| !own.is_empty()).unwrap_or(self.namespace);
            // The policy is sent no Secret or ConfigMap, so none is read.
            if manifest.get("spec").is_some() {
                self.cluster.list(&kind, Some(namespace))?;
            }
            self.cluster.with_snapshot(|known| AdmissionRequest::apply(manifest, self.namespace, known))
        };
        manifests.iter().map(request).collect()
    }
}

/// As `kubectl get -o name` prints it.
pub(super) fn without_kind<'n>(name: &'n str, kind: &str) -> &'n str {
    name.split_once('/').filter(|(own, _)| own.trim_end_matches('s') == kind).map_or(name, |(_, name)| name)
}

fn grants(metadata_file: &Path) -> Result<Vec<Kind>> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metadata {
        context_aware_resources: Vec<Kind>,
    }
    let metadata: Metadata = serde_path_to_error::deserialize(files::read_mapping(metadata_file)?)
        .with_context(|| metadata_file.display().to_string())?;
    Ok(metadata.context_aware_resources)
}

fn write(folder: &Path, files: &[(&str, String)]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.accepted, self.code) {
            (true, _) => writeln!(f, "allowed")?,
            (false, Some(code)) => writeln!(f, "refused ({code})")?,
            (false, None) => writeln!(f, "refused")?,
        }
        if let Some(message) = &self.message {
            writeln!(f, "{message}")?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(f, "warning: {warning}"))
    }
}
