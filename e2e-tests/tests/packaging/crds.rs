//! Kubewarden's real CRDs accept what the chart renders.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use disruption_guard_e2e::control_plane::{ControlPlane, objects};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::helm::{EVERY_VALUE, Rendered};
use crate::support::{in_repository, skipped};

async fn apply(plane: &ControlPlane, chart: &Rendered) -> Result<String> {
    let file = NamedTempFile::new()?;
    let list = json!({"apiVersion": "v1", "kind": "List", "items": chart.0});
    fs::write(&file, list.to_string())?;
    let file = file.path().to_string_lossy();
    plane.kubectl(&["apply", "--validate=strict", "-f", &file]).await
}

#[tokio::test]
async fn kubewardens_crds_accept_the_rendered_resources() -> Result<()> {
    let Ok(charts) = env::var("KUBEWARDEN_CHARTS") else {
        skipped("KUBEWARDEN_CHARTS does not name Kubewarden's charts");
        return Ok(());
    };
    let plane = ControlPlane::start_api_server().await?;
    let kubewarden = Rendered::of_foreign_chart(&Path::new(&charts).join("admission-controller"))?;
    plane.api.create_all(kubewarden.all("CustomResourceDefinition").cloned()).await?;
    plane.kubectl_line("wait --for=condition=Established crd --all").await?;
    plane.api.create_all(["kubewarden", "policies"].map(objects::namespace)).await?;

    let copy = in_repository("deploy/disruption-guard.yaml");
    plane.kubectl(&["apply", "--validate=strict", "-f", &copy.to_string_lossy()]).await?;
    apply(&plane, &Rendered::with("warnOnly: true")?).await?;
    let mut chart = Rendered::with(EVERY_VALUE)?;
    apply(&plane, &chart).await?;

    // A misspelt field must not pass in silence.
    let server = chart.0.iter_mut().find(|object| object["kind"] == "PolicyServer");
    server.unwrap()["spec"]["replicaCount"] = json!(2);
    let error = format!("{:#}", apply(&plane, &chart).await.unwrap_err());
    assert!(error.contains("unknown field") && error.contains("replicaCount"), "{error}");
    Ok(())
}
