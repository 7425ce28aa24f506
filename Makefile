WASM_TARGET := wasm32-unknown-unknown
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
MODULE := policy.wasm
WITH := scripts/with-tools.sh
CLUSTER_TOOLS := etcd kube-apiserver kube-controller-manager kube-scheduler kubectl helm

.PHONY: policy.wasm kubectl-guard programs demo test bench fuzz lint advisories generate annotate push dist sbom clean

# Cargo knows what is stale. It skips LTO if it also builds an rlib, and less inlining saves a fifth
# of the size at no cost in time. The rename keeps a running test from reading half a module.
policy.wasm:
	scripts/wasm-cargo.sh rustc --locked --release --target $(WASM_TARGET) -p disruption-guard --lib \
		--crate-type cdylib -- -C llvm-args=-inline-threshold=100
	cp $(TARGET_DIR)/$(WASM_TARGET)/release/disruption_guard.wasm .$$$$.wasm && mv .$$$$.wasm $@

kubectl-guard:
	cargo build --config .cargo/quick.toml --locked -p kubectl-guard

demo: policy.wasm kubectl-guard
	examples/demo.sh

test: policy.wasm
	$(WITH) kubelet -- scripts/guest-install.sh
	$(WITH) $(CLUSTER_TOOLS) promtool jq -- cargo test --locked --workspace

# With the tests' features, so that nothing is compiled twice.
programs:
	cargo build --locked --workspace --all-targets

bench: policy.wasm programs
	scripts/wasm-cargo.sh build --locked --release --target $(WASM_TARGET) -p reference-policies --examples
	$(WITH) $(CLUSTER_TOOLS) -- cargo bench --locked --profile dev --workspace --bench '*'

# Needs `cargo install cargo-fuzz`. Safe Rust needs no sanitizer, so stable will do.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= request settings reply
fuzz: policy.wasm programs
	$(TARGET_DIR)/debug/examples/write_replays fuzz/corpus/cases
	cargo run --locked -p disruption-guard-fuzz --bin seed
	for target in $(FUZZ_TARGETS); do \
		CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_STRIP=false cargo fuzz run --sanitizer none --debug-assertions \
			$$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

lint:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	scripts/wasm-cargo.sh clippy --locked --target $(WASM_TARGET) -p disruption-guard -p reference-policies --lib --examples -- -D warnings
	$(WITH) shellcheck -- shellcheck .ci/run $(wildcard scripts/*.sh examples/*.sh e2e-tests/guest/*.sh)
	$(WITH) actionlint shellcheck -- actionlint .github/workflows/*.yml
	$(WITH) helm -- helm lint --strict chart --set policyServer.image=POLICY_SERVER_IMAGE
	$(WITH) cargo-deny -- cargo-deny --locked check licenses sources

# Apart from lint, because it downloads the advisory database.
advisories:
	$(WITH) cargo-deny -- cargo-deny --locked check advisories

generate:
	UPDATE_SCHEMA=1 cargo test --locked --workspace --lib the_charts_schema
	$(WITH) helm -- scripts/generate.sh

annotate: annotated-policy.wasm

annotated-policy.wasm: policy.wasm
	scripts/annotate.sh $@

push: annotated-policy.wasm
	scripts/push.sh $< $(PUSH_FLAGS)

# PLUGINS is a folder of archives for several platforms. Without it, this machine's is built.
dist: $(MODULE)
	rm -rf dist
ifdef PLUGINS
	cp -R $(PLUGINS) dist
else
	cargo build --locked --release -p kubectl-guard
	scripts/pack-plugin.sh $(TARGET_DIR)/release/kubectl-guard dist
endif
	$(WITH) helm -- scripts/dist.sh $(MODULE) dist

sbom:
	SYFT_CHECK_FOR_APP_UPDATE=false $(WITH) syft -- syft scan --quiet file:Cargo.lock --source-name disruption-guard \
		--source-version $$(scripts/published.sh version) --output spdx-json=dist/sbom.spdx.json

clean:
	cargo clean
	rm -rf dist policy.wasm annotated-policy.wasm
