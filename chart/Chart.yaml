apiVersion: v2
name: disruption-guard
description: A Kubewarden policy that keeps workloads available while clusters change
type: application
# `make generate` copies both versions from Cargo.toml.
version: 0.2.0
appVersion: 0.2.0
keywords: [kubewarden, disruption, budget, availability]
