fn main() -> std::process::ExitCode {
    inforce::main()
}
