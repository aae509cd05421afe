fn main() -> std::process::ExitCode {
    inforce::cli::main()
}
