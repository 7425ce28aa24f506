fn main() -> std::process::ExitCode {
    kubectl_guard::cli::main()
}
